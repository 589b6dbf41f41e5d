#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <iostream>

#include "base/version.h"
#include "cli/commands.h"

namespace mcring {
namespace {

void add_serve_options(CLI::App& app, std::string& path, Overrides& overrides) {
  app.add_option("-c,--config", path, "Serve by this YAML file, and follow its changes")
      ->type_name("FILE")
      ->envname("MCRING_CONFIG");
  app.add_option("-b,--backend", overrides.backends, "Serve these backends, with no file")
      ->type_name("HOST:PORT")
      ->delimiter(',')
      ->envname("MCRING_BACKEND");
  app.add_option("-l,--listen", overrides.listen, "Where clients connect (default 127.0.0.1:11211)")
      ->type_name("HOST:PORT")
      ->delimiter(',')
      ->envname("MCRING_LISTEN");
  app.add_option("--admin", overrides.admin, "The HTTP admin port, or false (default 127.0.0.1:9150)")
      ->type_name("HOST:PORT")
      ->envname("MCRING_ADMIN");
  app.add_option("-t,--threads", overrides.threads, "Worker threads (default: the CPUs allowed, at most 4)")
      ->type_name("N")
      ->envname("MCRING_THREADS");
}

int run(int argc, char** argv) {
  CLI::App app("A memcached proxy that routes each key over a weighted ring.", "mcring");
  app.set_version_flag("-V,--version", "mcring " + std::string(own_version));
  app.require_subcommand(0, 1);
  std::string path;
  Overrides overrides;
  add_serve_options(app, path, overrides);

  std::string inspected;
  CLI::App* const checking = app.add_subcommand("check", "Validate a file and print each backend's share");
  checking->add_option("file,-c,--config", inspected, "The YAML file")->type_name("FILE");
  CLI::App* const locating = app.add_subcommand("locate", "Print the backend of each key");
  locating->add_option("-c,--config", inspected, "The YAML file")->type_name("FILE");
  // As an option, the keys would be taken for lists wherever they stand in brackets.
  locating->allow_extras()->footer(
      "Keys follow as arguments, after -- if they start with a dash, or else as lines on standard input.");

  char** const end = argv + argc;
  const bool takes_keys = argc > 1 && argv[1] == locating->get_name();
  char** const separator = takes_keys ? std::find(argv, end, std::string_view("--")) : end;
  std::vector<std::string> keys;
  try {
    app.parse(static_cast<int>(separator - argv), argv);
    keys = locating->remaining();
    for (const std::string& key : keys) {
      if (key.starts_with('-')) throw CLI::ExtrasError({key});
    }
    if (separator != end) keys.insert(keys.end(), separator + 1, end);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_usage;
  }
  if (*checking || *locating) {
    if (inspected.empty()) inspected = path;
    if (inspected.empty()) return report({"name the YAML file; see --help"}, exit_usage);
    return *checking ? check(inspected) : locate(inspected, keys);
  }
  if (path.empty() == overrides.backends.empty()) {
    return report({"give either --config (MCRING_CONFIG) or --backend (MCRING_BACKEND); see --help"},
                  exit_usage);
  }
  return serve(path, overrides);
}

}  // namespace

int report(const Error& error, int status) {
  std::cerr << "mcring: " << error.message << '\n';
  return status;
}

}  // namespace mcring

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    return mcring::run(argc, argv);
  } catch (const std::exception& error) {
    return mcring::report({error.what()});
  }
}
