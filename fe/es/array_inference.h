#pragma once

#include <string>

#include "fe/catalog/snapshot.h"
#include "fe/es/layout.h"

namespace trawl::fe {

// Mappings do not say which fields hold arrays. This looks, with bounded work, at which of `fields` do: in a sample
// of _source, and by counting more values than documents. It may miss some.
FieldSet FindArrayFields(const Asker& asker, const std::string& expression, const Layout& layout,
                         const FieldSet& fields);

}  // namespace trawl::fe
