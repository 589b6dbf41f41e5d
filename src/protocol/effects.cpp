#include "protocol/effects.h"

#include "protocol/meta_line.h"

namespace mcring {

bool overwrites(const RequestTraits& traits, std::string_view line) {
  if (traits.command == Command::meta_set || traits.command == Command::meta_delete) {
    const std::string_view mode = flag_of(line, 'M');
    return flag_of(line, 'C').empty() && flag_of(line, 'I').empty() && flag_of(line, 'x').empty() &&
           (mode.empty() || mode == "MS");
  }
  return traits.command == Command::erase || line.starts_with("set ");
}

[[gnu::noinline]] bool outdates_value(const RequestTraits& traits, std::string_view line) {
  // An `add` that fails must not delete what is often someone's lock.
  const bool changes_value = traits.command == Command::arithmetic ||
                             (traits.command == Command::store && !line.starts_with("add "));
  const bool invalidates = traits.command == Command::meta_delete && !traits.gives_token;
  return overwrites(traits, line) || invalidates || (changes_value && traits.silence == Silence::noreply);
}

}  // namespace mcring
