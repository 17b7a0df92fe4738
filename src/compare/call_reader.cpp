#include "src/compare/call_reader.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <map>
#include <set>

#include "plait/error.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/header_fields.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::compare {
namespace {

using Text = std::string_view;

float number_or_nan(Text text) {
  const float value = text::number_in<float>(text).value_or(NAN);
  return std::isfinite(value) ? value : NAN;
}

bool is_symbolic(Text allele) { return allele.starts_with('<') || allele.find_first_of("[].") != Text::npos; }

char upper(char letter) { return static_cast<char>(letter & ~0x20); }

bool is_sequence(Text allele) {
  return !allele.empty() && std::ranges::all_of(allele, [](char c) { return upper(c) >= 'A' && upper(c) <= 'Z'; });
}

/// A record, and the column of the sample that is compared.
struct Columns : vcf::RecordView {
  vcf::SampleView compared;

  /// Looks up a field by a name as --roc takes it.
  [[nodiscard]] Text value(Text field) const {
    if (field == "QUAL") return quality;
    if (field.starts_with("INFO.")) return vcf::info_value(info, field.substr(5));
    if (field.starts_with("FORMAT.")) return compared.field(field.substr(7));
    const Text of_sample = compared.field(field);
    return of_sample.empty() ? vcf::info_value(info, field) : of_sample;
  }
};

class CallReader {
 public:
  CallReader(const CallSource& source, std::span<const Contig> contigs, const Scope& scope, const AwaitTruth& truth)
      : source_(&source), contigs_(contigs), scope_(&scope), await_truth_(&truth), reader_(source.path) {
    for (int index = 0; index < size_of(contigs); ++index) by_name_.emplace(contigs[index].name, index);
    set_.path = source.path;
    set_.by_contig.resize(contigs.size());
    set_.uncalled.resize(contigs.size());
    set_.programs = programs_in(reader_.meta_lines());
    choose_sample();
    for (const std::string& line : reader_.meta_lines()) {
      const std::optional<vcf::HeaderFields> fields = vcf::HeaderFields::of(line);
      if (!fields || fields->key != "contig") continue;
      const int known = find_contig(fields->find("ID").value_or(""));
      const std::optional<int> length = text::number_in<int>(fields->find("length").value_or(""));
      if (known >= 0 && length && *length != contigs[known].length) other_lengths_[known] = *length;
    }
  }

  CallSet read() {
    while (const std::optional<vcf::RecordView> record = reader_.next(true)) take({*record, record->sample(column_)});
    if (records_ > 0 && genotypes_ == 0)
      throw Error(Fault::kInput, set_.path, "no record has a GT field", "Give a file with genotypes");
    if (records_ == 0 && !foreign_contig_.empty()) fail_on_contig(set_.path, foreign_contig_);
    if (kept_ > 0 && scores_ == 0 && source_->score_field != "QUAL") {
      throw Error(Fault::kUsage, set_.path, "no record has a number in " + source_->score_field,
                  "Give --roc QUAL, or an INFO or FORMAT field of the file");
    }
    return std::move(set_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    throw Error(Fault::kInput, reader_.place(), cause, remedy);
  }

  [[noreturn]] void fail_on_contig(const std::string& place, Text name) const {
    throw Error(Fault::kInput, place,
                fmt::format("the reference has no contig '{}'; its first is '{}'", name, contigs_.front().name),
                by_name_.contains(with_chr(name))
                    ? "Give --fixchr, or the reference of the calls"
                    : "Give the reference of the calls, rename the contigs, or leave this one out with -l or -T");
  }

  static std::string with_chr(Text name) { return name == "MT" ? "chrM" : "chr" + std::string(name); }

  /// -1 if the reference lacks it.
  [[nodiscard]] int find_contig(Text name) const {
    auto known = by_name_.find(name);
    if (known == by_name_.end() && source_->add_chr) known = by_name_.find(with_chr(name));
    return known == by_name_.end() ? -1 : known->second;
  }

  void choose_sample() {
    constexpr int kListedSamples = 20;
    const std::vector<std::string>& samples = reader_.samples();
    if (samples.empty()) throw Error(Fault::kInput, set_.path, "it has no sample", "Give a file with genotypes");
    set_.sample = source_->sample;
    if (set_.sample.empty()) set_.sample = samples.size() == 1 ? samples[0] : source_->fallback_sample;
    column_ = static_cast<int>(std::ranges::find(samples, set_.sample) - samples.begin());
    if (column_ < size_of(samples)) return;
    throw Error(Fault::kUsage, set_.path,
                set_.sample.empty() ? "it has several samples" : fmt::format("it has no sample '{}'", set_.sample),
                fmt::format("Give {} one of: {}", source_->sample_flag,
                            fmt::join(std::span(samples).first(std::min(size_of(samples), kListedSamples)), ", ")));
  }

  void check_order(Text contig, int pos) {
    constexpr const char* kSort = "Sort the file with bcftools sort";
    if (contig != contig_name_) {
      contig_name_ = contig;
      contig_ = find_contig(contig);
      next_truth_ = 0;
      if (!visited_contigs_.insert(contig_ < 0 ? contig_name_ : contigs_[contig_].name).second)
        fail("the records of " + contig_name_ + " do not stand together", kSort);
      if (contig_ < 0) foreign_contig_ = contig;
    } else if (pos < previous_pos_) {
      fail(fmt::format("position {} comes after {}", pos + 1, previous_pos_ + 1), kSort);
    }
    previous_pos_ = pos;
  }

  void take(const Columns& columns) {
    if (columns.compared.values.empty()) {
      fail(fmt::format("the line has nothing in column {}, the sample's", 10 + column_),
           "Check that the file is whole, and that tabs separate its columns");
    }
    Call call;
    call.pos = text::number_in<int>(columns.pos).value_or(0) - 1;
    check_order(columns.contig, call.pos);
    if (contig_ < 0 && !scope_->whole) return;
    ++records_;
    const vcf::Genotype genotype = columns.compared.genotype();
    genotypes_ += genotype.alleles.empty() ? 0 : 1;
    const bool varies = std::ranges::any_of(
        genotype.alleles, [](int allele) { return allele != 0 && allele != vcf::Genotype::kMissing; });
    if (!varies || !take_variant(genotype, columns, call)) take_uncalled(columns, call.pos);
  }

  /// False if the record is not kept as a call.
  bool take_variant(const vcf::Genotype& genotype, const Columns& columns, Call& call) {
    if (contig_ < 0) fail_on_contig(reader_.place(), contig_name_);
    if (call.pos < 0 || std::ssize(columns.ref) > contigs_[contig_].length - call.pos) {
      fail(fmt::format("the record lies outside {}, which has {} bases", contig_name_, contigs_[contig_].length),
           "Give the build of the reference that the calls were made on");
    }
    if (!scope_->is_near(contig_, {call.pos, call.pos + size_of(columns.ref)})) return false;
    if (other_lengths_.contains(contig_)) {
      fail(fmt::format("contig {} has {} bases in its header but {} in the reference", contig_name_,
                       other_lengths_[contig_], contigs_[contig_].length),
           "Give the build of the reference that the calls were made on, or leave this contig out with -l or -T");
    }
    call.filter = filter_of(columns);
    if ((call.filter != 0 && source_->pass_only) || !take_genotype(genotype, columns, call)) return false;

    call.quality = number_or_nan(columns.quality);
    call.genotype_quality = number_or_nan(columns.compared.field("GQ"));
    call.score = number_or_nan(columns.value(source_->score_field));
    if (const Text phase_set = call.phased ? columns.compared.field("PS") : ""; phase_set != ".") {
      for (const char c : phase_set)
        call.phase_set = static_cast<u32>(mix(call.phase_set + (u64{static_cast<u8>(c)} << 32)));
    }
    ++kept_;
    scores_ += std::isnan(call.score) ? 0 : 1;
    set_.by_contig[contig_].push_back(call);
    return true;
  }

  /// Ranges must come in the order of their starts.
  bool is_over_truth(Range range) {
    if (truth_ == nullptr) truth_ = &(*await_truth_)();
    const std::vector<Call>& calls = truth_->by_contig[contig_];
    while (next_truth_ < calls.size() && calls[next_truth_].ref_range().end <= range.begin) ++next_truth_;
    return next_truth_ < calls.size() && calls[next_truth_].pos < range.end;
  }

  [[nodiscard]] Text stored(Text text) const {
    const std::span copy(static_cast<char*>(set_.text->allocate(text.size() + 1, 1)), text.size());
    std::ranges::copy(text, copy.begin());
    return {copy.data(), copy.size()};
  }

  void take_uncalled(const Columns& columns, int pos) {
    if (!*await_truth_ || contig_ < 0 || pos < 0 || std::ssize(columns.ref) > contigs_[contig_].length - pos) return;
    const Range range = columns.range;
    if (!scope_->is_near(contig_, range.within({0, contigs_[contig_].length})) || !is_over_truth(range)) return;
    std::vector<Uncalled>& records = set_.uncalled[contig_];
    const Text least_depth = columns.compared.field("MIN_DP");
    records.push_back({range, std::max(range.end, records.empty() ? 0 : records.back().max_end), filter_of(columns),
                       stored(columns.ref), stored(columns.alts), stored(columns.compared.field("GT")),
                       number_or_nan(columns.quality), number_or_nan(columns.compared.field("GQ")),
                       number_or_nan(least_depth.empty() || least_depth == "." ? columns.value("DP") : least_depth)});
  }

  u32 filter_of(const Columns& columns) {
    const auto passes = [](Text filter) { return filter == "PASS" || filter == "." || filter.empty(); };
    const Text filter = passes(columns.filter) ? columns.compared.field("FT") : columns.filter;
    if (passes(filter)) return 0;
    const auto [place, is_new] = filters_.try_emplace(std::string(filter), set_.filters.size());
    if (is_new) set_.filters.emplace_back(filter);
    return place->second;
  }

  /// The text of an allele of the genotype; empty if it is missing or symbolic.
  Text allele_of(int index, const Columns& columns, bool& symbolic) const {
    if (index == vcf::Genotype::kMissing) return {};
    const Text allele = columns.allele(index);
    if (allele.empty())
      fail(fmt::format("GT has '{}', which is none of the record's alleles",
                       index < 0 ? columns.compared.field("GT") : std::to_string(index)),
           "Correct it");
    if (index != 0 && is_symbolic(allele)) {
      symbolic = symbolic || !vcf::is_non_ref(allele);
      return {};
    }
    if (!is_sequence(columns.ref) || (allele != "*" && !is_sequence(allele)))
      fail("REF or a called ALT is not a sequence of bases", "Correct it");
    return allele;
  }

  /// False if the genotype changes nothing.
  bool take_genotype(const vcf::Genotype& genotype, const Columns& columns, Call& call) {
    call.haploid = genotype.alleles.size() == 1;
    call.phased = genotype.phased;
    if (genotype.alleles.size() > 2) {
      if (!scope_->counts(contig_, {call.pos, call.pos + size_of(columns.ref)})) return false;
      fail("the genotype has more than two alleles", "Compare haploid and diploid regions only, with -l or -T");
    }
    bool symbolic = false;
    const std::array called = {allele_of(genotype.alleles.front(), columns, symbolic),
                               allele_of(genotype.alleles.back(), columns, symbolic)};
    list_alleles(columns.ref, called, call);
    if (call.changes(call.genotype[0]) || call.changes(call.genotype[1])) return true;
    set_.symbolic += symbolic ? 1 : 0;
    return false;
  }

  /// Sorts the ALTs, with `*` last, so that equal genotypes in two files are stored alike.
  void list_alleles(Text ref, const std::array<Text, 2>& called, Call& call) const {
    const auto same = [](Text a, Text b) { return std::ranges::equal(a, b, {}, upper, upper); };
    const auto is_alt = [&](Text allele) { return !allele.empty() && !same(allele, ref); };
    std::array<Text, 3> alleles = {ref, is_alt(called[0]) ? called[0] : called[1]};
    if (!is_alt(alleles[1])) return;
    if (is_alt(called[1]) && !same(called[1], alleles[1])) alleles[2] = called[1];
    if (!alleles[2].empty() && std::pair(alleles[2] == "*", alleles[2]) < std::pair(alleles[1] == "*", alleles[1]))
      std::swap(alleles[1], alleles[2]);
    const std::size_t size = ref.size() + alleles[1].size() + alleles[2].size();
    const std::span text(static_cast<char*>(set_.text->allocate(size, 1)), size);
    call.text = text.data();
    auto out = text.begin();
    for (int index = 0; index < 3; ++index) {
      call.lengths[index] = alleles[index].size();
      for (const char letter : alleles[index]) *out++ = letter == '*' ? letter : upper(letter);
    }
    for (int copy = 0; copy < 2; ++copy) {
      const auto listed =
          std::ranges::find_if(alleles, [&](Text allele) { return same(allele, called[copy]); }) - alleles.begin();
      call.genotype[copy] = called[copy].empty() ? Call::kMissing : listed;
    }
  }

  const CallSource* source_;
  std::span<const Contig> contigs_;
  const Scope* scope_;
  const AwaitTruth* await_truth_;
  const CallSet* truth_ = nullptr;
  std::size_t next_truth_ = 0;  ///< the first truth call of this contig that may overlap later records
  vcf::VcfReader reader_;
  CallSet set_;
  std::map<Text, int> by_name_;
  std::map<int, int> other_lengths_;  ///< the header's lengths of contigs, where they differ from the reference's
  std::map<std::string, u32> filters_;
  std::set<std::string> visited_contigs_;
  std::string contig_name_;
  std::string foreign_contig_;
  int contig_ = -1;
  int previous_pos_ = 0;
  int column_ = 0;
  u64 records_ = 0;
  u64 genotypes_ = 0;
  u64 kept_ = 0;
  u64 scores_ = 0;
};

}  // namespace

CallSet read_calls(const CallSource& source, std::span<const Contig> contigs, const Scope& scope,
                   const AwaitTruth& truth) {
  return CallReader(source, contigs, scope, truth).read();
}

}  // namespace plait::compare
