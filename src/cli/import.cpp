// `import-twemproxy`.
#include <iostream>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/twemproxy.h"

namespace mcring {

// It prints the pools that it can, and fails if that is not all of them.
int import_twemproxy(const std::string& path) {
  const Result<std::string> text = read_file(path);
  const Result<Conversion> conversion = text ? convert_twemproxy(*text, path) : std::unexpected(text.error());
  if (!conversion) return report(conversion.error());
  std::cout << conversion->yaml;
  int status = conversion->yaml.empty() ? report({path + " has no pool that carries over"}) : finish_output();
  for (const std::string& note : conversion->notes) static_cast<void>(report({note}));
  for (const std::string& reason : conversion->left_out) status = report({reason});
  return status;
}

}  // namespace mcring
