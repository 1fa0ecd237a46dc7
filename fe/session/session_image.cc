#include "fe/session/session_image.h"

#include "core/expr/build.h"
#include "proto/leader.pb.h"

namespace trawl::fe {

void WriteImage(const SessionState& session, wire::SessionImage& image) {
  image.set_user(session.account.name.user);
  image.set_account_host(session.account.name.host);
  image.set_account_id(session.account.id);
  image.set_client_host(session.client_host);
  image.set_catalog(session.catalog);
  image.set_database(session.database);
  image.set_has_begun(session.has_begun);
  image.set_has_written(session.has_written);
  for (const bool is_users : {false, true}) {
    for (const auto& [name, literal] : is_users ? session.variables.users() : session.variables.changed()) {
      wire::SessionImage::Variable& variable = *image.add_variables();
      variable.set_name(name);
      variable.set_is_users(is_users);
      variable.set_type(literal->type.Pack());
      variable.set_value(literal->value.ToBytes());
    }
  }
}

void ReadImage(const wire::SessionImage& image, SessionState& session) {
  session = {session.id,          {{image.user(), image.account_host()}, image.account_id()},
             image.client_host(), image.catalog(),
             image.database(),    {},
             image.has_begun(),   image.has_written()};
  for (const wire::SessionImage::Variable& variable : image.variables()) {
    const ExprPtr literal = MakeLiteral(Type::Unpack(variable.type()), Value::FromBytes(variable.value()));
    variable.is_users() ? session.variables.SetUser(variable.name(), literal)
                        : session.variables.Set(variable.name(), literal);
  }
}

}  // namespace trawl::fe
