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
  Splicer(const std::string& path, const OldFile& old, std::span<const Contig> contigs, VcfWriter& writer,
          Changes& changes);

  /// The regions, in the order in which their records must come.
  [[nodiscard]] const std::vector<Interval>& regions() const { return regions_; }

  void add(std::string_view new_lines);
  void finish();

 private:
  [[nodiscard]] Place place_of(const VcfColumns& record) const;
  /// Passes the old records up to and at `limit`.
  void advance(Place limit);
  /// Copies blocks as far as all their records lie before `limit`.
  void copy_blocks(Place limit);
  void keep(std::string_view line);
  void write_if_full();

  const OldFile* old_;
  VcfWriter* writer_;
  Changes* changes_;
  std::vector<Interval> regions_;
  std::vector<std::pair<Place, Place>> bounds_;  ///< of `regions_`
  std::size_t next_region_ = 0;                  ///< the first that does not end before the old record
  VcfLines lines_;
  std::optional<VcfColumns> record_;  ///< the next old one
  blocks::BgzfReader blocks_;
  VcfPacker packer_;
};

}  // namespace plait::recall
