#include <CLI/CLI.hpp>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <exception>
#include <filesystem>
#include <ios>

#include "base/version.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/backend_list.h"
#include "config/values.h"

namespace mcring {
namespace {

constexpr const char* installed_file = "/etc/mcring/mcring.yaml";

int refuse_usage(std::string message) {
  return report({std::move(message), true});
}

class Program {
 public:
  Program() {
    app_.set_version_flag("-V,--version", "mcring " + std::string(own_version));
    app_.require_subcommand(0, 1);
    app_.footer(
        "Each option can come from its variable instead, with commas between addresses. A MAP is YAML in "
        "braces.");
    app_.add_option("-c,--config", given_.path, "Serve by this YAML file, and follow its changes")
        ->type_name("FILE")
        ->envname("MCRING_CONFIG");
    for (const TopSetting& setting : top_settings) add_setting(setting);
    add_subcommands();
  }

  int run(int argc, char** argv) {
    try {
      parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? exit_done : exit_usage;
    }
    if (*importing_) return import_twemproxy(file_);
    if (!admin_.empty()) given_.overrides["admin"] = {admin_};
    if (!file_.empty()) given_ = with_file(file_);
    const bool lists_backends = given_.overrides.contains("backends");
    if (given_.path.empty() && !lists_backends && std::filesystem::exists(installed_file))
      given_.path = installed_file;

    if (*planning_) {
      if (file_.empty() || new_file_.empty()) return refuse_usage("name two YAML files; see --help");
      return plan(given_, with_file(new_file_), as_json_);
    }
    if (*readiness_) return check_ready(given_);
    if (*status_) return waits_ ? wait() : show_status(given_);
    if (given_.path.empty() && !lists_backends)
      return refuse_usage(
          "name a YAML file (--config, MCRING_CONFIG) or the backends (--backend, MCRING_BACKEND)");
    if (!given_.path.empty() && lists_backends)
      return refuse_usage("give --config (MCRING_CONFIG) or --backend (MCRING_BACKEND), and not both");
    if (*checking_) return check(given_);
    return *locating_ ? locate(given_, pool_, keys_) : serve(given_);
  }

 private:
  void add_setting(const TopSetting& setting) {
    const std::string name(setting.option);
    const bool has_letter = name == "backend" || name == "listen" || name == "threads";
    CLI::Option* const option = app_.add_option_function<std::vector<std::string>>(
        (has_letter ? "-" + name.substr(0, 1) + ",--" : "--") + name,
        [this, key = std::string(setting.key)](std::vector<std::string> values) {
          for (std::string& value : values) boost::trim(value);
          given_.overrides[key] = std::move(values);
        },
        std::string(setting.help));
    option->type_name(std::string(setting.value))
        ->envname("MCRING_" + boost::to_upper_copy(boost::replace_all_copy(name, "-", "_")));
    // With extra arguments allowed, CLI11 takes the brackets of an IPv6 address for those of a list.
    option->expected(1, setting.is_list ? static_cast<int>(max_backends) : 1)->allow_extra_args(false);
    if (setting.is_list) option->delimiter(',')->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  void add_subcommands() {
    checking_->add_option("file,-c,--config", file_, "The YAML file")->type_name("FILE");
    locating_->add_option("-c,--config", file_, "The YAML file")->type_name("FILE");
    locating_->add_option("--pool", pool_, "For clients of this pool's own listener")->type_name("NAME");
    // As an option, the keys would be taken for lists wherever they stand in brackets.
    locating_->allow_extras()->footer(
        "Keys follow as arguments, after -- if they start with a dash, or else as lines on standard input.");
    planning_->add_option("old", file_, "The YAML file in use")->type_name("FILE")->required();
    planning_->add_option("new", new_file_, "The one to replace it")->type_name("FILE")->required();
    planning_->add_flag("--json", as_json_, "Print JSON");
    importing_->add_option("file", file_, "Its nutcracker.yml")->type_name("FILE")->required();
    for (CLI::App* const asking : {status_, readiness_}) {
      asking->add_option("--admin", admin_, "Its admin port (default: as for serving)")
          ->type_name("HOST:PORT");
      asking->add_option("-c,--config", file_, "Its YAML file, which names that port")->type_name("FILE");
    }
    CLI::Option* const waiting = status_->add_flag(
        "--wait", waits_, "Show a handoff's progress, until removed backends can be switched off");
    status_->add_option("--timeout", wait_limit_, "Fail if that takes longer, such as 10m")
        ->type_name("TIME")
        ->needs(waiting);
    status_->add_option("--without", without_, "Also wait until these backends have left")
        ->type_name("NAME")
        ->needs(waiting);
  }

  void parse(int argc, char** argv) {
    char** const end = argv + argc;
    const bool takes_keys = argc > 1 && argv[1] == locating_->get_name();
    char** const separator = takes_keys ? std::find(argv, end, std::string_view("--")) : end;
    app_.parse(static_cast<int>(separator - argv), argv);
    keys_ = locating_->remaining();
    for (const std::string& key : keys_) {
      if (key.starts_with('-')) throw CLI::ExtrasError({key});
    }
    if (separator != end) keys_.insert(keys_.end(), separator + 1, end);
  }

  // A file that a subcommand names is meant whole, whichever backends the environment has.
  [[nodiscard]] Invocation with_file(const std::string& path) const {
    Invocation invocation{path, given_.overrides};
    invocation.overrides.erase("backends");
    return invocation;
  }

  [[nodiscard]] int wait() const {
    if (wait_limit_.empty()) return await_handoff(given_, {std::nullopt, without_});
    const auto limit = parse_linger(wait_limit_);
    return limit ? await_handoff(given_, {*limit, without_})
                 : refuse_usage("--timeout: " + limit.error().message);
  }

  CLI::App app_{"A memcached proxy that routes each key over a weighted ring.", "mcring"};
  CLI::App* checking_ = app_.add_subcommand("check", "Validate a file and print each backend's share");
  CLI::App* locating_ = app_.add_subcommand("locate", "Print the backend of each key");
  CLI::App* planning_ = app_.add_subcommand("plan", "Show what a change of the file would move");
  CLI::App* status_ = app_.add_subcommand("status", "Show a running proxy");
  CLI::App* readiness_ =
      app_.add_subcommand("ready", "Exit 0 if a running proxy is serving, as a health check");
  CLI::App* importing_ =
      app_.add_subcommand("import-twemproxy", "Print the mcring YAML for a twemproxy file");

  Invocation given_;
  std::string file_;
  std::string new_file_;
  std::string admin_;
  std::string pool_{default_pool};
  std::string wait_limit_;
  std::vector<std::string> without_;
  std::vector<std::string> keys_;
  bool as_json_ = false;
  bool waits_ = false;
};

}  // namespace
}  // namespace mcring

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    return mcring::Program().run(argc, argv);
  } catch (const std::exception& error) {
    return mcring::report({error.what()});
  }
}
