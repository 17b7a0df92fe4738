#include "src/io/vcf/record_view.hpp"

#include <limits>

namespace plait::vcf {

std::string_view SampleView::field(std::string_view key) const {
  for (std::string_view names = keys, left = values; !names.empty();) {
    const std::string_view value = text::take_field(left, ':');
    if (text::take_field(names, ':') == key) return value;
  }
  return {};
}

Genotype SampleView::genotype() const {
  std::string_view text = field("GT");
  // VCF 4.4 may give the first allele a separator too.
  if (text.starts_with('/') || text.starts_with('|')) text.remove_prefix(1);
  Genotype genotype{{}, text.find('|') != std::string_view::npos};
  for (bool more = !text.empty(); more;) {
    const std::string_view allele = text.substr(0, text.find_first_of("/|"));
    const int number = text::number_in<int>(allele).value_or(-1);
    genotype.alleles.push_back(allele == "." ? Genotype::kMissing : number);
    if (allele != "." && number < 0) genotype.alleles.back() = Genotype::kInvalid;
    more = allele.size() < text.size();
    text.remove_prefix(allele.size() + (more ? 1 : 0));
  }
  return genotype;
}

std::vector<int> SampleView::integers(std::string_view key) const {
  std::vector<int> numbers;
  for (std::string_view text = field(key); !text.empty();) {
    const std::optional<int> number = text::number_in<int>(text::take_field(text, ','));
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

RecordView::RecordView(std::string_view text) : line(text), samples(text) {
  for (std::string_view* column : {&contig, &pos, &id, &ref, &alts, &quality, &filter, &info, &format})
    *column = text::take_field(samples, '\t');
  const int position = text::number_in<int>(pos).value_or(-1);
  if (position < 0 || position + std::ssize(ref) > std::numeric_limits<int>::max()) return;
  const int begin = max_of(0, position - 1);
  range = {begin, max_of(begin + size_of(ref), end_in(info).value_or(0))};
}

std::string_view info_value(std::string_view info, std::string_view key) {
  for (std::size_t at = info.find(key); at != std::string_view::npos; at = info.find(key, at + 1)) {
    const std::string_view rest = info.substr(at + key.size());
    if ((at == 0 || info[at - 1] == ';') && rest.starts_with('=')) return text::nth_field(rest.substr(1), ';', 0);
  }
  return {};
}

std::optional<int> end_in(std::string_view info) { return text::number_in<int>(info_value(info, "END")); }

}  // namespace plait::vcf
