// Reads `tls`, `auth`, `backend_tls` and `backend_auth`. They name where secrets are, and hold none.
#pragma once

#include "config/config.h"
#include "config/document.h"

namespace mcring {

// It passes over any other setting.
void read_security_setting(const Setting& setting, SecurityConfig& security);

}  // namespace mcring
