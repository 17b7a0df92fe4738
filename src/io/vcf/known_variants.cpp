#include "src/io/vcf/known_variants.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <limits>

#include "plait/error.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/text/fields.hpp"

namespace plait::vcf {
namespace {

bool shares_an_allele(const RecordView& known, const Variant& record) {
  for (std::string_view alts = known.alts; !alts.empty();) {
    const auto allele = minimal_allele(known.ref, text::take_field(alts, ','));
    for (int alt = 1; alt < size_of(record.alleles); ++alt) {
      if (record.is_alternate(alt) && minimal_allele(record.alleles[0], record.alleles[alt]) == allele) return true;
    }
  }
  return false;
}

}  // namespace

KnownVariants::KnownVariants(std::string path, std::span<const Contig> contigs) : path_(std::move(path)) {
  VcfReader reader(path_);
  if (reader.text() == nullptr || !reader.text()->can_seek()) {
    throw Error(Fault::kInput, path_, "variants cannot be looked up in it",
                "Give VCF that is plain or compressed with bgzip (not gzip)");
  }
  if (reader.text()->is_bgzf()) {
    const hts::Silence silence;
    tabix_ = TabixLookup::load(path_);
  }
  if (!tabix_) build_sparse_index();
  const auto has = [&](const Contig& contig) {
    return tabix_ ? tabix_->offset_before(contig.name, {0, std::numeric_limits<int>::max()}).has_value()
                  : offsets_.contains(contig.name);
  };
  if (const std::optional<RecordView> first = reader.next(); first && std::ranges::none_of(contigs, has)) {
    throw Error(Fault::kInput, path_,
                fmt::format("it shares no contig with the reads: its first is '{}', and theirs '{}'", first->contig,
                            contigs.front().name),
                "Give the release for this reference, or rename its contigs with bcftools annotate --rename-chrs");
  }
}

void KnownVariants::build_sparse_index() {
  constexpr int kRecordsPerOffset = 500;
  VcfReader reader(path_);
  auto contig = offsets_.end();
  int last = 0;
  int records = 0;
  for (u64 offset = reader.text()->tell(); const std::optional<RecordView> record = reader.next();
       offset = reader.text()->tell()) {
    const int pos = record->range.begin;
    bool is_new = false;
    if (contig == offsets_.end() || contig->first != record->contig) {
      std::tie(contig, is_new) = offsets_.try_emplace(std::string(record->contig));
      last = is_new ? pos : pos + 1;
    }
    if (pos < last)
      throw Error(Fault::kInput, reader.place(), "the records are not sorted", "Sort them with bcftools sort");
    if (is_new || (++records >= kRecordsPerOffset && pos > last)) {
      contig->second[pos] = offset;
      records = 0;
    }
    last = pos;
  }
}

std::optional<u64> KnownVariants::offset_before(const std::string& contig, int pos) const {
  if (tabix_) return tabix_->offset_before(contig, {pos, pos + 1});
  const auto entries = offsets_.find(contig);
  if (entries == offsets_.end()) return {};
  const auto after = entries->second.upper_bound(pos);
  return (after == entries->second.begin() ? after : std::prev(after))->second;
}

void KnownVariants::Reader::name(const std::string& contig, std::span<Variant* const> records) {
  // Reading on is faster than seeking within this distance, which is the resolution of a tabix index.
  constexpr int kMaxScanBases = 16'384;
  std::optional<RecordView> known;
  for (std::size_t first = 0, last = 0; first < records.size(); first = last) {
    const int pos = records[first]->pos;
    while (last < records.size() && records[last]->pos == pos) ++last;
    if (!known || known->range.begin < pos - kMaxScanBases) {
      const std::optional<u64> offset = known_->offset_before(contig, pos);
      if (!offset) continue;
      reader_.text()->seek(*offset);
      known = reader_.next();
    }
    for (; known && known->contig == contig && known->range.begin <= pos; known = reader_.next()) {
      for (Variant* record : records.subspan(first, last - first)) {
        if (known->range.begin != pos || !shares_an_allele(*known, *record)) continue;
        record->known = true;
        add_ids(known->id, record->id);
      }
    }
    if (!known || known->contig != contig) return;
  }
}

}  // namespace plait::vcf
