#include "src/io/vcf/tabix_lookup.hpp"

#include <htslib/tbx.h>

#include <filesystem>
#include <limits>

#include "src/io/files/bgzf.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/files/remote_file.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::vcf {
namespace {

tbx_t* load_tabix_index(const std::string& path, const std::string& named) {
  if (!files::is_url(path))
    return tbx_index_load3(path.c_str(), named.empty() ? nullptr : named.c_str(), HTS_IDX_SILENT_FAIL);
  files::ScratchFolder scratch;
  const std::string copy = files::download_index(path, {".csi", ".tbi"}, scratch);
  return copy.empty() ? nullptr : tbx_index_load3(path.c_str(), copy.c_str(), HTS_IDX_SILENT_FAIL);
}

/// Detects a stale index: no record may follow the last chunk of its last contig.
bool ends_with_its_index(const std::string& path, const tbx_t* index) {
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

std::optional<TabixLookup> TabixLookup::load(const std::string& path, const std::string& index_path) {
  TabixLookup lookup;
  lookup.path_ = path;
  lookup.index_ = std::unique_ptr<tbx_t, hts::Releaser<tbx_destroy>>(load_tabix_index(path, index_path));
  if (!lookup.index_) return {};
  if (!ends_with_its_index(path, lookup.index_.get())) {
    throw Error(Fault::kInput, path,
                "its index belongs to another file, or one of them is damaged: their last records differ",
                "Make the index again with tabix, or delete it");
  }
  return lookup;
}

std::vector<std::string> TabixLookup::contigs() const {
  int count = 0;
  const auto free_list = [](const char** list) { hts_free(static_cast<void*>(list)); };
  const std::unique_ptr<const char*, decltype(free_list)> names(tbx_seqnames(index_.get(), &count));
  return {names.get(), names.get() + count};
}

std::optional<u64> TabixLookup::offset_before(const std::string& contig, Range range) const {
  const int index = tbx_name2id(index_.get(), contig.c_str());
  if (index < 0) return {};
  const hts::Iterator query(tbx_itr_queryi(index_.get(), index, range.begin, range.end));
  if (!query) throw Error(Fault::kInput, path_, "its index cannot be searched", "Make it again with tabix");
  return query->n_off > 0 ? std::optional(query->off[0].u) : std::nullopt;
}

}  // namespace plait::vcf
