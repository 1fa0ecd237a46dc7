#pragma once

#include "fe/session/services.h"
#include "fe/session/session_state.h"

namespace trawl::fe {

// A client's claim to an account, by whatever protocol.
struct LoginAttempt {
  std::string user;
  std::string client_host;
  bool is_local;  // it is known to be on this machine
  // Whether what it sent shows that it has that password. Null if it sent none.
  std::function<bool(const Password&)> proves;
};

// A new session's state. Fails alike for a wrong name and a wrong password.
SessionState LogIn(const LoginAttempt& attempt, const Services& services);

// For a first start, and for a password that has been lost.
void SetRootPassword(const std::string& password, const Services& services);

}  // namespace trawl::fe
