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

constexpr const char* kSameReference = "Give the reference that the file was called on";

/// Finds the stretches of a contig that cannot be cut, from its records in order.
class Ties {
 public:
  /// Starts a contig. `contig` is its number among the regions', or -1.
  Ties(const RegionSet& regions, int contig) : regions_(&regions), contig_(contig) {}

  void add(const vcf::RecordView& record) {
    if (contig_ < 0) return;
    if (!tied_.empty() && tied_.back().range.end <= record.range.begin && !tied_.back().phased &&
        !regions_->overlaps(contig_, tied_.back().range))
      tied_.pop_back();
    Tied own{record.range, false};
    if (record.samples.find('|') != std::string_view::npos) add_phase_sets(record, own);
    for (; !tied_.empty() && tied_.back().range.end > own.range.begin; tied_.pop_back())
      own = {own.range.hull(tied_.back().range), own.phased || tied_.back().phased};
    tied_.push_back(own);
  }

  /// Appends those that touch a region.
  void collect(std::span<const Contig> contigs, std::vector<Interval>& intervals) const {
    for (const Tied& tied : tied_) {
      if (regions_->overlaps(contig_, tied.range))
        intervals.push_back({contig_, tied.range.within({0, contigs[contig_].length})});
    }
  }

 private:
  struct Tied {
    Range range;
    bool phased;  ///< a later record of its phase set may still tie it to a region
  };

  void add_phase_sets(const vcf::RecordView& record, Tied& own) {
    record.each_sample(1 + std::ranges::count(record.samples, '\t'), [&](int index, const vcf::SampleView& sample) {
      const std::string_view set = sample.field(sample.field("PS").empty() ? "PID" : "PS");
      if (set.empty() || set == "." || sample.values.find('|') == std::string_view::npos) return;
      own.range.begin = std::min(
          own.range.begin, starts_.try_emplace(fmt::format("{} {}", index, set), record.range.begin).first->second);
      own.phased = true;
    });
  }

  const RegionSet* regions_;
  int contig_;
  std::vector<Tied> tied_;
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
        ties_(regions, -1) {
    for (const Contig& contig : reference.contigs()) known_.emplace(contig.name, &contig);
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
          (old_.landmarks.empty() || (offset ^ old_.landmarks.back().offset) >> files::kOffsetShift != 0))
        old_.landmarks.push_back({{size_of(order_) - 1, last_}, offset});
    }
    // Blocks are copied as they are, which is right only for lines that need no mending.
    if (!reader_.is_verbatim()) old_.landmarks.clear();
    ties_.collect(contigs_, widened_);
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
      const auto known = known_.find(name);
      if (const auto length = fields->find("length");
          length && known != known_.end() && *length != std::to_string(known->second->length)) {
        throw Error(Fault::kInput, path_,
                    fmt::format("contig {} has {} bases here but {} in {}", name, *length, known->second->length,
                                reference_.path()),
                    kSameReference);
      }
    }
    if (!numbers_.empty() && !declared_.empty() &&
        std::ranges::none_of(declared_, [&](const std::string& own) { return known_.contains(own); })) {
      throw Error(Fault::kInput, path_,
                  fmt::format("it has no contig '{}'; its first is '{}'", numbers_.begin()->first, declared_.front()),
                  kSameReference);
    }
  }

  void add(const vcf::RecordView& record) {
    const bool new_contig = order_.empty() || order_.back() != record.contig;
    if (new_contig ? !seen_.emplace(record.contig).second : record.range.begin < last_)
      throw Error(Fault::kInput, reader_.place(), "the records are not sorted", "Sort them with bcftools sort");
    if (new_contig) start_contig(record.contig);
    last_ = record.range.begin;
    ties_.add(record);
    if (vcf::is_non_ref(record.alts)) old_.non_ref_symbol = record.alts;
    const bool is_block =
        record.range.length() > size_of(record.ref) && (vcf::is_non_ref(record.alts) || record.alts == ".");
    old_.has_blocks = old_.has_blocks || is_block;
    old_.is_gvcf = old_.is_gvcf || is_block || record.alts == "<NON_REF>";
    // A few records tell another genome with the same contigs, wherever the regions are.
    constexpr int kCheckedRecords = 20;
    if (++records_ <= kCheckedRecords || (number_ >= 0 && regions_->overlaps(number_, record.range))) check_ref(record);
  }

  void start_contig(std::string_view name) {
    const auto known = known_.find(name);
    if (known == known_.end())
      throw Error(Fault::kInput, reader_.place(), fmt::format("{} has no contig '{}'", reference_.path(), name),
                  kSameReference);
    contig_ = known->second;
    order_.emplace_back(name);
    number_ = numbers_.contains(name) ? numbers_.at(name) : -1;
    ties_.collect(contigs_, widened_);
    ties_ = Ties(*regions_, number_);
  }

  void check_ref(const vcf::RecordView& record) {
    const Range range = Range{0, size_of(record.ref)}.shifted(record.range.begin);
    std::vector<u8> bases(range.length());
    if (range.end <= contig_->length) reference_.fetch(*contig_, range, bases);
    const auto fits = [](u8 base, char letter) {
      return base == kN || encode_base(letter) == kN || base == encode_base(letter);
    };
    if (range.end <= contig_->length && std::ranges::equal(bases, record.ref, fits)) return;
    throw Error(Fault::kInput, reader_.place(),
                fmt::format("REF is {}, which {} does not have there", record.ref, reference_.path()), kSameReference);
  }

  void rank_contigs() {
    std::unordered_map<std::string_view, int> usual;
    for (const std::string& name : declared_) usual.emplace(name, size_of(usual));
    for (const Contig& contig : contigs_) usual.emplace(contig.name, size_of(usual));
    std::vector<std::string> all = order_;
    for (const auto& [name, number] : numbers_) {
      if (seen_.contains(name)) continue;
      const int own = usual.at(name);
      all.emplace(std::ranges::find_if(
                      all, [&](const std::string& other) { return usual.contains(other) && usual.at(other) > own; }),
                  name);
    }
    for (const std::string& name : all) old_.ranks.emplace(name, size_of(old_.ranks));
    for (OldFile::Landmark& landmark : old_.landmarks)
      landmark.place.first = old_.ranks.at(order_[landmark.place.first]);
  }

  std::string path_;
  vcf::VcfReader reader_;
  const RegionSet* regions_;
  std::span<const Contig> contigs_;
  fasta::Reference reference_;
  std::unordered_map<std::string_view, const Contig*> known_;  ///< the reference's
  std::map<std::string_view, int> numbers_;                    ///< of the regions' contigs
  std::vector<std::string> declared_;
  std::vector<std::string> order_;
  std::set<std::string, std::less<>> seen_;
  const Contig* contig_ = nullptr;
  int number_ = -1;
  int last_ = 0;
  i64 records_ = 0;
  std::vector<Interval> widened_;
  Ties ties_;
  OldFile old_;
};

}  // namespace

OldFile read_old_file(const std::string& path, const RegionSet& regions, std::span<const Contig> contigs,
                      const fasta::Reference& reference) {
  return Scanner(path, regions, contigs, reference).run();
}

}  // namespace plait::recall
