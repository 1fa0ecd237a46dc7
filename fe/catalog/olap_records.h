#pragma once

#include "fe/catalog/olap_table_def.h"
#include "proto/catalog.pb.h"

namespace trawl::fe {

// Between an OLAP table and its stored record.

void RecordOlapTable(const OlapTableDef& table, stored::Edit& edit);
OlapTableDef ReadOlapTable(const stored::PutOlapTable& record);

}  // namespace trawl::fe
