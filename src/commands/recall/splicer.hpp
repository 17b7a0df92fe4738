#pragma once

#include <optional>

#include "src/commands/recall/changes.hpp"
#include "src/commands/recall/old_file.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/vcf/writer.hpp"

namespace plait::recall {

/// Merges by position: writes the old file's records, with new ones in place of those that start in the regions. BGZF
/// blocks away from the regions are copied without being compressed again.
class Splicer {
 public:
  Splicer(const std::string& path, const OldFile& old, std::span<const Contig> contigs, vcf::VcfWriter& writer,
          Changes& changes);

  /// Adds new records in file order. `packed` has all of them, and `variants` those that are not reference blocks.
  void add(const vcf::PackedVcf& packed, std::span<const Variant> variants);
  void finish();

 private:
  [[nodiscard]] Place place_of(const vcf::RecordView& record) const;
  /// Consumes the old records up to and including `limit`.
  void advance(Place limit);
  /// Copies BGZF blocks for as long as all their records lie before `limit`.
  void copy_blocks(Place limit);

  void write_if_full();

  const OldFile* old_;
  vcf::VcfWriter* writer_;
  Changes* changes_;
  std::span<const Contig> contigs_;
  std::vector<std::pair<Place, Place>> bounds_;  ///< of the regions
  std::size_t next_region_ = 0;                  ///< the first that does not end before the old record
  vcf::VcfReader reader_;
  std::optional<vcf::RecordView> record_;  ///< the next old one
  files::BgzfReader blocks_;
  vcf::VcfPacker packer_;
};

}  // namespace plait::recall
