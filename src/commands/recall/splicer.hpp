#pragma once

#include <optional>

#include "src/commands/recall/changes.hpp"
#include "src/commands/recall/old_file.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/vcf/writer.hpp"

namespace plait::recall {

/// Writes an old file's records, with new ones in place of those that start in its regions. Compressed blocks away from
/// the regions are copied as they are.
class Splicer {
 public:
  Splicer(const std::string& path, const OldFile& old, std::span<const Contig> contigs, vcf::VcfWriter& writer,
          Changes& changes);

  /// New records, in the order of the file: all of them encoded, and those that are no blocks as values too.
  void add(const vcf::PackedVcf& packed, std::span<const Variant> variants);
  void finish();

 private:
  [[nodiscard]] Place place_of(const vcf::RecordView& record) const;
  /// Passes the old records up to and at `limit`.
  void advance(Place limit);
  /// Copies blocks as far as all their records lie before `limit`.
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
