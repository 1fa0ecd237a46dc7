#include "core/es/packed_script.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace trawl::es {
namespace {

// Everything is statically typed, and reached through one array, because Painless is many times slower on `def` and
// on maps. `counts` holds the status, the documents and the bytes of numbers.
constexpr const char* kInit = R"(
int n = params.fields.size();
String[] fields = new String[n];
int[] kinds = new int[n];
for (int i = 0; i < n; ++i) { fields[i] = params.fields[i]; kinds[i] = params.kinds[i]; }
state.work = new Object[] {fields, kinds, new int[] {0, 0, 0, params.budget}, new byte[16384], new StringBuilder()};
)";

constexpr const char* kMap = R"(
Object[] work = (Object[]) state.work;
int[] counts = (int[]) work[2];
if (counts[0] != 0) { return; }
String[] fields = (String[]) work[0];
int[] kinds = (int[]) work[1];
byte[] numbers = (byte[]) work[3];
StringBuilder text = (StringBuilder) work[4];
int at = counts[2];
if (at + text.length() > counts[3]) { counts[0] = 1; return; }
int needed = at + 11 * fields.length;
if (needed > numbers.length) {
  byte[] grown = new byte[needed * 2];
  System.arraycopy(numbers, 0, grown, 0, at);
  numbers = grown;
  work[3] = grown;
}
Map values = doc;
for (int i = 0; i < fields.length; ++i) {
  List list = (List) values.get(fields[i]);
  int size = list.size();
  if (size == 0) { numbers[at++] = 0; continue; }
  numbers[at++] = 1;
  def value = list.get(0);
  if (size > 1) {
    value = value.toString();
    if (!value.equals(list.get(size - 1).toString())) { counts[0] = 2; return; }
    value = list.get(0);
  }
  int kind = kinds[i];
  long x;
  if (kind == 0) { x = ((Number) value).longValue(); }
  else if (kind == 1) { String s = (String) value; text.append(s); x = s.length(); }
  else if (kind == 2) {
    Instant t = value.toInstant();
    x = t.getEpochSecond();
    x = x > 1000000000000L || x < -1000000000000L ? 1000000000000000000L : x * 1000000L + t.getNano() / 1000;
  }
  else if (kind == 3) { x = (boolean) value ? 1 : 0; }
  else {
    x = Double.doubleToRawLongBits(((Number) value).doubleValue());
    for (int shift = 0; shift < 64; shift += 8) { numbers[at++] = (byte) (x >>> shift); }
    continue;
  }
  x = (x << 1) ^ (x >> 63);
  while ((x >>> 7) != 0) { numbers[at++] = (byte) (x | 128); x >>>= 7; }
  numbers[at++] = (byte) x;
}
counts[1]++;
counts[2] = at;
)";

constexpr const char* kCombine = R"(
Object[] work = (Object[]) state.remove('work');
int[] counts = (int[]) work[2];
if (counts[0] != 0) { return [counts[0], 0, '', '']; }
byte[] numbers = new byte[counts[2]];
System.arraycopy(work[3], 0, numbers, 0, counts[2]);
return [0, counts[1], numbers, work[4].toString()];
)";

// As the map script numbers them.
int KindNumber(FieldKind kind) {
  constexpr std::array kKinds = {FieldKind::kInteger, FieldKind::kString, FieldKind::kDate, FieldKind::kBoolean};
  return static_cast<int>(std::ranges::find(kKinds, kind) - kKinds.begin());
}

}  // namespace

Json PackedAggregation(const std::vector<const Field*>& fields) {
  Json params = {{"fields", Json::array()}, {"kinds", Json::array()}, {"budget", kPackedPageBudget}};
  for (const Field* field : fields) {
    params["fields"].push_back(field->indexed_as);
    params["kinds"].push_back(KindNumber(field->kind));
  }
  return {{"scripted_metric",
           {{"params", std::move(params)},
            {"init_script", kInit},
            {"map_script", kMap},
            {"combine_script", kCombine},
            {"reduce_script", "return states;"}}}};
}

}  // namespace trawl::es
