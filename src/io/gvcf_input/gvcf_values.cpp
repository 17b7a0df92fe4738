#include "src/io/gvcf_input/gvcf_values.hpp"

#include <spdlog/fmt/fmt.h>

#include <numeric>

#include "plait/detail/base/multisets.hpp"
#include "plait/error.hpp"

namespace plait::gvcf_input {
namespace {

/// Without PL, GQ stands for one copy of another allele. A read counts 3 against that, and about 20 against all copies.
constexpr int kAllCopiesPerQuality = 7;
/// Larger numbers are taken as this, so that no sum over a cohort overflows.
constexpr int kMaxCount = 100'000;

using Numbers = boost::container::small_vector<int, 10>;

/// A sample's fields, found in one pass over its column. A missing one is empty.
class Column {
 public:
  Column(const std::string& path, const vcf::RecordView& record, const vcf::SampleView& sample)
      : path_(&path), record_(&record) {
    if (sample.values.empty()) refuse_record(path, record, "lacks a sample's column");
    for (std::string_view keys = sample.keys, values = sample.values; !values.empty() && !keys.empty();) {
      const std::string_view value = text::take_field(values, ':');
      const std::string_view name = text::take_field(keys, ':');
      const auto* key = std::ranges::find_if(kKeys, [&](std::string_view known) {
        return known.size() == name.size() && known.back() == name.back() && known == name;
      });
      if (key != kKeys.end() && value != ".") values_[key - kKeys.begin()] = value;
    }
    genotype_ = vcf::SampleView{"GT", values_[kGt]}.genotype();
    if (genotype_.alleles.size() > kMaxPloidy)
      refuse_record(path, record, fmt::format("has a ploidy over {}", kMaxPloidy));
  }

  enum Key : u8 { kGt, kDp, kGq, kMinDp, kPl, kAd, kRc, kPs, kSb };

  /// None if any is missing. GQ may be written as a float.
  [[nodiscard]] Numbers numbers(Key key) const {
    Numbers result;
    for (std::string_view left = values_[key]; !left.empty();) {
      const std::string_view item = text::take_field(left, ',');
      if (item == ".") {
        result.clear();
        break;
      }
      std::optional<double> number = text::number_in<int>(item);
      if (!number) number = text::number_in<double>(item);
      if (!number || !(*number >= 0))
        refuse_record(*path_, *record_, fmt::format("has the {} '{}'", kKeys[key], text::shortened(values_[key], 40)));
      result.push_back(
          static_cast<int>(std::min<double>(*number, key == kPs ? std::numeric_limits<int>::max() : kMaxCount)));
    }
    return result;
  }

  [[nodiscard]] std::optional<int> number(Key key) const {
    const Numbers all = numbers(key);
    return all.empty() ? std::nullopt : std::optional(all[0]);
  }

  [[nodiscard]] const vcf::Genotype& genotype() const { return genotype_; }
  [[nodiscard]] bool is_called() const {
    return !genotype_.alleles.empty() && std::ranges::min(genotype_.alleles) >= 0;
  }

  /// A GT of `.` may stand for any ploidy, which the number of PLs then tells.
  [[nodiscard]] int ploidy(int alleles, std::size_t likelihoods) const {
    const int written = size_of(genotype_.alleles);
    if (likelihoods == 0) return written == 0 ? 2 : written;
    const int highest = written == 0 ? kMaxPloidy : written;
    for (int ploidy = std::max(1, written); ploidy != highest + 1; ++ploidy) {
      if (!multisets_fit(alleles, ploidy, static_cast<i64>(likelihoods))) break;
      if (multiset_count(alleles, ploidy) == static_cast<i64>(likelihoods)) return ploidy;
    }
    refuse_record(*path_, *record_,
                  fmt::format("has {} PLs, which do not fit its {} alleles and its ploidy", likelihoods, alleles));
  }

 private:
  static constexpr std::array<std::string_view, 9> kKeys = {"GT", "DP", "GQ", "MIN_DP", "PL", "AD", "RC", "PS", "SB"};

  const std::string* path_;
  const vcf::RecordView* record_;
  std::array<std::string_view, kKeys.size()> values_;
  vcf::Genotype genotype_;
};

/// For a file without PL, such as a reblocked gVCF: GQ for each step from the called genotype.
void derive_likelihoods(int alleles, SampleCall& call) {
  if (call.genotype.empty() || !multisets_fit(alleles, call.ploidy, kMaxGenotypes)) return;
  std::vector<int> called = call.genotype;
  std::ranges::sort(called);
  each_multiset(alleles, call.ploidy, [&](std::span<const int> genotype) {
    std::vector<int> changed;
    std::ranges::set_difference(genotype, called, std::back_inserter(changed));
    const bool is_all = call.ploidy > 1 && size_of(changed) == call.ploidy;
    call.likelihoods.push_back(call.quality * (is_all ? kAllCopiesPerQuality : size_of(changed)));
  });
}

SampleCall call_of(const Column& column, int alleles, const std::string& path, const vcf::RecordView& record) {
  SampleCall call;
  const Numbers likelihoods = column.numbers(Column::kPl);
  call.ploidy = column.ploidy(alleles, likelihoods.size());
  call.likelihoods.assign(likelihoods.begin(), likelihoods.end());
  const auto& written = column.genotype().alleles;
  if (std::ranges::any_of(written, [&](int allele) { return allele >= alleles || allele == vcf::Genotype::kInvalid; }))
    refuse_record(path, record, "has a GT with an allele that it does not list");
  if (column.is_called()) call.genotype.assign(written.begin(), written.end());
  if (const std::optional<int> set = column.number(Column::kPs); set && column.is_called() && column.genotype().phased)
    call.phase_set = *set - 1;
  call.quality = std::min(column.number(Column::kGq).value_or(0), kMaxGenotypeQuality);
  if (likelihoods.empty()) derive_likelihoods(alleles, call);

  const Numbers depths = column.numbers(Column::kAd);
  if (size_of(depths) > alleles) refuse_record(path, record, "has more ADs than alleles");
  call.allele_depths.assign(depths.begin(), depths.end());
  // In a file of several samples, one that is within a block has no AD.
  call.depth = column.number(Column::kMinDp)
                   .value_or(column.number(Column::kDp).value_or(std::reduce(depths.begin(), depths.end())));
  if (depths.empty() && column.number(Column::kMinDp)) call.allele_depths = {call.depth};
  if (const Numbers strands = column.numbers(Column::kSb); strands.size() == 4)
    call.strands = {strands[0], strands[1], strands[2], strands[3]};
  return call;
}

std::optional<double> finite_number(std::string_view text) {
  constexpr double kLargest = 1e12;
  const std::optional<double> number = text::number_in<double>(text);
  return number && std::abs(*number) < kLargest ? number : std::nullopt;
}

int count_in(std::string_view text) {
  return static_cast<int>(std::clamp<double>(finite_number(text).value_or(0), 0, kMaxCount));
}

/// GATK's allele-specific annotations have an item for each allele, between bars.
void read_by_allele(std::string_view info, int alleles, std::vector<AlleleAnnotations>& by_allele) {
  const std::string_view strands = vcf::info_value(info, "AS_SB_TABLE");
  by_allele.resize(strands.empty() ? 0 : alleles);
  for (int allele = 0; allele < size_of(by_allele); ++allele) {
    const auto item = [&](std::string_view key, int index) {
      return text::nth_field(text::nth_field(vcf::info_value(info, key), '|', allele), ',', index);
    };
    by_allele[allele] = {count_in(item("AS_SB_TABLE", 0)),
                         count_in(item("AS_SB_TABLE", 1)),
                         static_cast<i64>(finite_number(item("AS_RAW_MQ", 0)).value_or(0)),
                         {finite_number(item("AS_RAW_MQRankSum", 0)), finite_number(item("AS_RAW_BaseQRankSum", 0)),
                          finite_number(item("AS_RAW_ReadPosRankSum", 0))}};
  }
}

Annotations annotations_of(std::string_view info, int alleles) {
  const auto number = [&](std::string_view key) { return finite_number(vcf::info_value(info, key)); };
  Annotations result;
  result.rank_sums = {number("MQRankSum"), number("BaseQRankSum"), number("ReadPosRankSum")};
  // GATK has written the squared mapping qualities in three ways.
  std::string_view squares_and_count = vcf::info_value(info, "RAW_MQandDP");
  std::optional<double> squares = finite_number(text::take_field(squares_and_count, ','));
  const int count = count_in(squares ? squares_and_count : vcf::info_value(info, "DP"));
  if (!squares) squares = number("RAW_MQ");
  if (const std::optional<double> mean = number("MQ"); !squares && mean)
    squares = std::pow(std::min(*mean, 255.0), 2) * count;
  result.mapq_squares = static_cast<i64>(squares.value_or(0));
  result.annotated_fragments = squares ? count : 0;
  read_by_allele(info, alleles, result.by_allele);
  return result;
}

std::vector<std::string> alleles_of(const std::string& path, const vcf::RecordView& record) {
  std::vector<std::string> alleles = {text::upper_case(record.ref)};
  for (std::string_view left = record.alts; !left.empty();)
    alleles.push_back(text::upper_case(text::take_field(left, ',')));
  if (has_non_ref(record)) alleles.pop_back();
  alleles.emplace_back(kNonRefAllele);
  for (std::size_t index = 0; index + 1 < alleles.size(); ++index) {
    const std::string& allele = alleles[index];
    const bool has_bases = !allele.empty() && allele.find_first_not_of("ACGTNRYKMSWBDHV") == std::string::npos;
    if ((!has_bases && (index == 0 || allele != kSpanningDeletion)) || (index > 0 && allele == alleles[0]))
      refuse_record(path, record, "has the allele '" + text::shortened(allele, 40) + "'");
  }
  return alleles;
}

}  // namespace

void refuse_record(const std::string& path, const vcf::RecordView& record, const std::string& cause,
                   const char* remedy) {
  throw Error(Fault::kInput, path, fmt::format("the record at {}:{} {}", record.contig, record.pos, cause), remedy);
}

bool has_non_ref(const vcf::RecordView& record) {
  return vcf::is_non_ref(record.alts.substr(record.alts.rfind(',') + 1));
}

void read_variant(const std::string& path, const vcf::RecordView& record, int samples,
                  const std::function<void(int, Variant)>& take) {
  Variant shared;
  shared.pos = record.range.begin;
  shared.alleles = alleles_of(path, record);
  shared.quality = std::max(0.0, finite_number(record.quality).value_or(0));
  for (std::string_view left = samples == 1 ? record.filter : ""; !left.empty();) {
    const auto* known = std::ranges::find(kVcfFilters, text::take_field(left, ';'),
                                          [](const FilterDefinition& one) { return std::string_view(one.id); });
    if (known != kVcfFilters.end()) shared.filters.add(static_cast<VcfFilter>(known - kVcfFilters.begin()));
  }
  const int alleles = size_of(shared.alleles);
  const int written = alleles - (has_non_ref(record) ? 0 : 1);
  Annotations info = annotations_of(record.info, alleles);
  record.each_sample(samples, [&](int sample, const vcf::SampleView& values) {
    SampleCall call = call_of(Column(path, record, values), written, path, record);
    if (call.likelihoods.empty() && samples > 1) return;
    if (!call.allele_depths.empty()) call.allele_depths.resize(alleles);
    // A missing <NON_REF> fits as badly as any genotype.
    if (written < alleles && !call.likelihoods.empty()) {
      const bool fits = multisets_fit(alleles, call.ploidy, kMaxLikelihoods);
      call.likelihoods.resize(fits ? multiset_count(alleles, call.ploidy) : 0, std::ranges::max(call.likelihoods));
    }
    Variant variant = shared;
    variant.info = std::exchange(info, {});
    variant.samples.push_back(std::move(call));
    take(sample, std::move(variant));
  });
}

RefCall read_block(const std::string& path, const vcf::RecordView& record, const vcf::SampleView& sample) {
  const Column column(path, record, sample);
  const Numbers likelihoods = column.numbers(Column::kPl);
  RefCall block;
  block.ploidy = column.ploidy(2, likelihoods.size());
  std::optional<int> depth = column.number(Column::kMinDp);
  if (!depth) depth = column.number(Column::kDp);
  block.depth = depth.value_or(0);
  block.quality = std::min(column.number(Column::kGq).value_or(0), kMaxGenotypeQuality);
  // Callers give a base without reads all kinds of PL.
  if (depth == 0 || (likelihoods.empty() && block.quality == 0)) return block;
  block.likelihoods.assign(likelihoods.begin(), likelihoods.end());
  for (int copies = 0; likelihoods.empty() && copies <= block.ploidy; ++copies)
    block.likelihoods.push_back(block.quality * (copies > 1 && copies == block.ploidy ? kAllCopiesPerQuality : copies));
  if (const Numbers counts = column.numbers(Column::kRc); counts.size() == 3)
    block.evidence = {counts[0], counts[1], counts[2]};
  // DeepVariant's blocks may favour <NON_REF> for reads that gave it no allele to call.
  if (!block.evidence && block.likelihoods[0] > std::ranges::min(block.likelihoods)) block.likelihoods.clear();
  return block;
}

}  // namespace plait::gvcf_input
