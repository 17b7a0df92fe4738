#include "src/io/vcf/columns.hpp"

#include <limits>

#include "src/io/text/fields.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait {
namespace {

std::optional<int> position_of(std::string_view text) {
  const std::optional<int> value = number_in<int>(text);
  return value >= 0 ? value : std::nullopt;
}

}  // namespace

std::optional<int> end_in(std::string_view info) {
  constexpr std::string_view kKey = "END=";
  for (std::size_t at = info.find(kKey); at != std::string_view::npos; at = info.find(kKey, at + 1)) {
    if (at == 0 || info[at - 1] == ';') return position_of(nth_field(info.substr(at + kKey.size()), ';', 0));
  }
  return {};
}

std::optional<VcfColumns> VcfColumns::of(std::string_view line) {
  VcfColumns columns;
  columns.contig = take_field(line, '\t');
  const std::optional<int> pos = position_of(take_field(line, '\t'));
  for (std::string_view* column : {&columns.id, &columns.ref, &columns.alts, &columns.quality, &columns.filter})
    *column = take_field(line, '\t');
  const std::string_view info = take_field(line, '\t');
  columns.format = take_field(line, '\t');
  columns.samples = line;
  if (!pos || columns.contig.empty() || columns.ref.empty() || columns.alts.empty() ||
      *pos + std::ssize(columns.ref) > std::numeric_limits<int>::max())
    return {};
  // POS 0 is a telomere.
  const int begin = max_of(0, *pos - 1);
  columns.range = {begin, max_of(begin + size_of(columns.ref), end_in(info).value_or(0))};
  return columns;
}

int VcfColumns::format_index(std::string_view key) const {
  int index = 0;
  for (std::string_view keys = format; !keys.empty(); ++index) {
    if (take_field(keys, ':') == key) return index;
  }
  return -1;
}

}  // namespace plait
