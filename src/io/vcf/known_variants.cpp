#include "src/io/vcf/known_variants.hpp"

#include <htslib/tbx.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "plait/error.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/files/remote_file.hpp"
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

tbx_t* load_tabix_index(const std::string& path) {
  if (!files::is_url(path)) return tbx_index_load3(path.c_str(), nullptr, HTS_IDX_SILENT_FAIL);
  files::ScratchFolder scratch;
  const std::string copy = files::download_index(path, {".csi", ".tbi"}, scratch);
  return copy.empty() ? nullptr : tbx_index_load3(path.c_str(), copy.c_str(), HTS_IDX_SILENT_FAIL);
}

/// Detects a stale index: no record may follow the last chunk of its last contig.
bool ends_with_its_index(const std::string& path, const tbx_t* index) {
  const hts::Silence silence;
  const int last = hts_idx_nseq(index->idx) - 1;
  VcfReader reader(path);
  try {
    constexpr int kAnyEnd = std::numeric_limits<int>::max();
    const hts::Iterator query(last < 0 ? nullptr : tbx_itr_queryi(index, last, 0, kAnyEnd));
    const u64 end = query && query->n_off > 0 ? query->off[query->n_off - 1].v : 0;
    if (!files::is_url(path) && end >> files::kOffsetShift > std::filesystem::file_size(path)) return false;
    if (end > 0) reader.text()->seek(end);
    return !reader.next();
  } catch (const files::ConnectionLost&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

KnownVariants::KnownVariants(std::string path, std::span<const Contig> contigs) : path_(std::move(path)) {
  VcfReader reader(path_);
  if (reader.text() == nullptr || !reader.text()->can_seek()) {
    throw Error(Fault::kInput, path_, "variants cannot be looked up in it",
                "Give VCF that is plain or compressed with bgzip (not gzip)");
  }
  if (reader.text()->is_bgzf()) tabix_ = std::unique_ptr<tbx_t, hts::Releaser<tbx_destroy>>(load_tabix_index(path_));
  if (tabix_ && !ends_with_its_index(path_, tabix_.get())) {
    throw Error(Fault::kInput, path_,
                "its index belongs to another file, or one of them is damaged: their last records differ",
                "Make the index again with tabix, or delete it");
  }
  if (!tabix_) build_sparse_index();
  const auto has = [&](const Contig& contig) {
    return tabix_ ? tbx_name2id(tabix_.get(), contig.name.c_str()) >= 0 : offsets_.contains(contig.name);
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
  if (!tabix_) {
    const auto entries = offsets_.find(contig);
    if (entries == offsets_.end()) return {};
    const auto after = entries->second.upper_bound(pos);
    return (after == entries->second.begin() ? after : std::prev(after))->second;
  }
  const int index = tbx_name2id(tabix_.get(), contig.c_str());
  if (index < 0) return {};
  const hts::Iterator query(tbx_itr_queryi(tabix_.get(), index, pos, pos + 1));
  if (!query) throw Error(Fault::kInput, path_, "its index cannot be searched", "Make it again with tabix");
  return query->n_off > 0 ? std::optional(query->off[0].u) : std::nullopt;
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
