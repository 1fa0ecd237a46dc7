#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/es/scan.h"
#include "core/expr/expr.h"

namespace trawl::fe {

// What the handshake and version() say. Clients choose their behaviour by the number.
std::string ServerVersionText();

inline constexpr size_t kMaxPacketBytes = size_t{64} << 20;

// A session's system and user variables. Names are in lower case, and values are literals.
class Variables {
 public:
  // Fail on an unknown name, or on a value that the variable cannot have. Null stands for DEFAULT.
  ExprPtr Get(const std::string& name) const;
  void Set(const std::string& name, const ExprPtr& value);

  ExprPtr GetUser(const std::string& name) const;
  void SetUser(const std::string& name, ExprPtr value) { user_[name] = std::move(value); }

  const std::map<std::string, ExprPtr>& changed() const { return changed_; }
  const std::map<std::string, ExprPtr>& users() const { return user_; }
  // As SHOW VARIABLES lists them.
  std::map<std::string, std::string> AllAsText() const;

  std::string Text(const std::string& name) const { return Get(name)->value.text(); }
  Int128 Number(const std::string& name) const { return Get(name)->value.integer(); }
  std::optional<es::ReadPath> ForcedReadPath() const;

 private:
  std::map<std::string, ExprPtr> changed_;
  std::map<std::string, ExprPtr> user_;
};

}  // namespace trawl::fe
