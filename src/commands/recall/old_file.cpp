#include "src/commands/recall/old_file.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>
#include <unordered_map>

#include "plait/detail/base/bases.hpp"
#include "plait/error.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/vcf/header_fields.hpp"

namespace plait::recall {
namespace {

[[noreturn]] void fail_on_reference(const std::string& place, const std::string& cause) {
  throw Error(Fault::kInput, place, cause, "Give the reference that the file was called on");
}

/// Finds the spans of a contig that a patch must replace whole or not at all: overlapping records, and phase sets.
/// Records come in sorted order, and are merged on a stack of disjoint spans. A finished span is dropped unless it is
/// phased or touches a region.
class LinkedSpans {
 public:
  /// `contig` is the contig's index in `regions`, or -1 if it has no region.
  LinkedSpans(const RegionSet& regions, int contig) : regions_(&regions), contig_(contig) {}

  void add(const vcf::RecordView& record) {
    if (contig_ < 0) return;
    if (!spans_.empty() && spans_.back().range.end <= record.range.begin && !spans_.back().phased &&
        !regions_->overlaps(contig_, spans_.back().range))
      spans_.pop_back();
    Span added{record.range, false};
    if (record.samples.find('|') != std::string_view::npos) add_phase_sets(record, added);
    for (; !spans_.empty() && spans_.back().range.end > added.range.begin; spans_.pop_back())
      added = {added.range.hull(spans_.back().range), added.phased || spans_.back().phased};
    spans_.push_back(added);
  }

  /// Appends the spans that overlap a region.
  void collect(std::span<const Contig> contigs, std::vector<Interval>& intervals) const {
    for (const Span& span : spans_) {
      if (regions_->overlaps(contig_, span.range))
        intervals.push_back({contig_, span.range.within({0, contigs[contig_].length})});
    }
  }

 private:
  struct Span {
    Range range;
    bool phased;  ///< a later record of its phase set may still link it to a region
  };

  void add_phase_sets(const vcf::RecordView& record, Span& added) {
    record.each_sample(1 + std::ranges::count(record.samples, '\t'), [&](int index, const vcf::SampleView& sample) {
      const std::string_view set = sample.field(sample.field("PS").empty() ? "PID" : "PS");
      if (set.empty() || set == "." || sample.values.find('|') == std::string_view::npos) return;
      added.range.begin = std::min(
          added.range.begin, starts_.try_emplace(fmt::format("{} {}", index, set), record.range.begin).first->second);
      added.phased = true;
    });
  }

  const RegionSet* regions_;
  int contig_;
  std::vector<Span> spans_;
  std::unordered_map<std::string, int> starts_;  ///< of each sample's phase sets
};

class Scanner {
 public:
  Scanner(const std::string& path, const RegionSet& regions, std::span<const Contig> contigs,
          const fasta::Reference& reference)
      : path_(path),
        reader_(path),
        regions_(&regions),
        contigs_(contigs),
        reference_(reference),
        widened_(regions.intervals()),
        linked_(regions, -1) {
    for (const Contig& contig : reference.contigs()) by_name_.emplace(contig.name, &contig);
    for (const Interval& interval : regions.intervals())
      numbers_.emplace(contigs[interval.contig].name, interval.contig);
  }

  OldFile run() {
    read_header();
    const text::LineReader* text = reader_.text() != nullptr && reader_.text()->is_bgzf() ? reader_.text() : nullptr;
    const auto tell = [&] { return text == nullptr ? 0 : text->tell(); };
    for (u64 offset = tell(); const std::optional<vcf::RecordView> record = reader_.next(); offset = tell()) {
      add(*record);
      if (text != nullptr &&
          (old_.seek_points.empty() || (offset ^ old_.seek_points.back().offset) >> files::kOffsetShift != 0))
        old_.seek_points.push_back({{size_of(order_) - 1, last_}, offset});
    }
    // The splicer copies BGZF blocks verbatim, which is right only if the reader repaired no line.
    if (!reader_.is_verbatim()) old_.seek_points.clear();
    linked_.collect(contigs_, widened_);
    old_.regions = RegionSet::union_of(std::move(widened_));
    rank_contigs();
    return std::move(old_);
  }

 private:
  void read_header() {
    for (const std::string& line : reader_.meta_lines()) {
      old_.is_gvcf = old_.is_gvcf || line.starts_with("##GVCFBlock");
      const std::optional<vcf::HeaderFields> fields = vcf::HeaderFields::of(line);
      if (!fields || fields->key != "contig") continue;
      const std::string& name = declared_.emplace_back(fields->find("ID").value_or(""));
      const auto known = by_name_.find(name);
      if (const auto length = fields->find("length");
          length && known != by_name_.end() && *length != std::to_string(known->second->length)) {
        fail_on_reference(path_, fmt::format("contig {} has {} bases here but {} in {}", name, *length,
                                             known->second->length, reference_.path()));
      }
    }
    const auto is_known = [&](const std::string& name) { return by_name_.contains(name); };
    if (!numbers_.empty() && !declared_.empty() && std::ranges::none_of(declared_, is_known))
      fail_on_reference(
          path_, fmt::format("it has no contig '{}'; its first is '{}'", numbers_.begin()->first, declared_.front()));
  }

  void add(const vcf::RecordView& record) {
    const bool new_contig = order_.empty() || order_.back() != record.contig;
    if (new_contig ? !visited_.emplace(record.contig).second : record.range.begin < last_)
      throw Error(Fault::kInput, reader_.place(), "the records are not sorted", "Sort them with bcftools sort");
    if (new_contig) start_contig(record.contig);
    last_ = record.range.begin;
    linked_.add(record);
    if (vcf::is_non_ref(record.alts)) old_.non_ref_symbol = record.alts;
    const bool is_block =
        record.range.length() > size_of(record.ref) && (vcf::is_non_ref(record.alts) || record.alts == ".");
    old_.has_blocks = old_.has_blocks || is_block;
    old_.is_gvcf = old_.is_gvcf || is_block || record.alts == "<NON_REF>";
    // Checking the first records detects another genome with the same contig names, wherever the regions are.
    constexpr int kCheckedRecords = 20;
    if (++records_ <= kCheckedRecords || (number_ >= 0 && regions_->overlaps(number_, record.range))) check_ref(record);
  }

  void start_contig(std::string_view name) {
    if (!by_name_.contains(name))
      fail_on_reference(reader_.place(), fmt::format("{} has no contig '{}'", reference_.path(), name));
    contig_ = by_name_.at(name);
    order_.emplace_back(name);
    number_ = numbers_.contains(name) ? numbers_.at(name) : -1;
    linked_.collect(contigs_, widened_);
    linked_ = LinkedSpans(*regions_, number_);
  }

  void check_ref(const vcf::RecordView& record) {
    const Range range = Range{0, size_of(record.ref)}.shifted(record.range.begin);
    std::vector<u8> bases(range.length());
    if (range.end <= contig_->length) reference_.fetch(*contig_, range, bases);
    const auto fits = [](u8 base, char letter) {
      return base == kN || encode_base(letter) == kN || base == encode_base(letter);
    };
    if (range.end <= contig_->length && std::ranges::equal(bases, record.ref, fits)) return;
    fail_on_reference(reader_.place(),
                      fmt::format("REF is {}, which {} does not have there", record.ref, reference_.path()));
  }

  void rank_contigs() {
    std::unordered_map<std::string_view, int> header_ranks;
    for (const std::string& name : declared_) header_ranks.emplace(name, size_of(header_ranks));
    for (const Contig& contig : contigs_) header_ranks.emplace(contig.name, size_of(header_ranks));
    std::vector<std::string> all = order_;
    for (const auto& [name, number] : numbers_) {
      if (visited_.contains(name)) continue;
      const auto comes_later = [&, rank = header_ranks.at(name)](const std::string& other) {
        return header_ranks.contains(other) && header_ranks.at(other) > rank;
      };
      all.emplace(std::ranges::find_if(all, comes_later), name);
    }
    for (const std::string& name : all) old_.ranks.emplace(name, size_of(old_.ranks));
    for (OldFile::SeekPoint& point : old_.seek_points) point.place.first = old_.ranks.at(order_[point.place.first]);
  }

  std::string path_;
  vcf::VcfReader reader_;
  const RegionSet* regions_;
  std::span<const Contig> contigs_;
  fasta::Reference reference_;
  std::unordered_map<std::string_view, const Contig*> by_name_;  ///< the reference's
  std::map<std::string_view, int> numbers_;                      ///< of the regions' contigs
  std::vector<std::string> declared_;
  std::vector<std::string> order_;
  std::set<std::string, std::less<>> visited_;
  const Contig* contig_ = nullptr;
  int number_ = -1;
  int last_ = 0;
  i64 records_ = 0;
  std::vector<Interval> widened_;
  LinkedSpans linked_;
  OldFile old_;
};

}  // namespace

OldFile read_old_file(const std::string& path, const RegionSet& regions, std::span<const Contig> contigs,
                      const fasta::Reference& reference) {
  return Scanner(path, regions, contigs, reference).run();
}

}  // namespace plait::recall
