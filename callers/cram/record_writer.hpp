#pragma once
// Writes a row as a BAM record (SAM specification, section 4.2). Its only tag is RG, and its bin is zero.

#include "callers/bam/record.hpp"
#include "callers/cram/rows.hpp"

namespace plait::cram {

inline constexpr u32 kNoNibble = 16;

/// BAM's four bits for a base. htslib's versions differ on what is no IUPAC code for DNA, so that gives kNoNibble.
PLAIT_HD inline u32 nibble_of(u8 letter) {
  if (letter == '=') return 0;
  const u32 rank = (letter | 0x20U) - 'a';
  // A hexadecimal digit for each letter, from the right: A to P, and Q to Z.
  const u64 digits = rank < 16 ? 0x00f3'0c00'b400'd2e1 : 0x0a'0970'8650;
  const u32 nibble = rank < 26 ? (digits >> (4 * (rank % 16))) & 15 : 0;
  return nibble == 0 ? kNoNibble : nibble;
}

/// Offsets from a record's start.
struct RecordLayout {
  PLAIT_HD RecordLayout(const Row& row, u32 name_length)
      : cigar(bam::Record::kFixed + name_length + 1),
        seq(cigar + (4 * row.cigar_count)),
        quals(seq + ((row.bases() + 1) / 2)),
        tags(quals + row.bases()),
        end(tags + (row.group_id.count == 0 ? 0 : row.group_id.count + 4)) {}

  u32 cigar;
  u32 seq;
  u32 quals;
  u32 tags;
  u32 end;
};

PLAIT_HD inline Bytes name_of(const Table& table, u32 row) {
  const u32 slice = table.rows[row].slice;
  return table.reader(slice).array(kName, row - table.first_row(slice));
}

/// All lanes of a team walk the features, and share the bytes.
template <class Team>
struct RecordSink {
  Team team;
  u8* cigar;
  u8* seq;          ///< null if the read has no sequence
  u32 nibbles = 0;  ///< the bits of all that this lane wrote

  PLAIT_HD void put_word(u8* to, u32 word) const {
    team.each({0, 4}, [&](int at) { to[at] = word >> (8 * at); });
  }

  PLAIT_HD void element(u32 index, u32 packed) const { put_word(cigar + (std::size_t{4} * index), packed); }

  /// Two stretches may share a byte, and the same lane gets it in both.
  PLAIT_HD void letters(u32 offset, Bytes stretch) {
    if (seq == nullptr || stretch.count == 0) return;
    const u32 end = offset + stretch.count;
    team.each({static_cast<int>(offset / 2), static_cast<int>((end + 1) / 2)}, [&](u32 at) {
      const u32 high = 2 * at < offset ? seq[at] >> 4 : nibble_of(stretch[(2 * at) - offset]);
      const u32 low = (2 * at) + 1 < end ? nibble_of(stretch[(2 * at) + 1 - offset]) : 0;
      nibbles |= high | low;
      seq[at] = (high << 4) | low;
    });
  }
};

/// The table must have no faults so far.
template <class Team>
PLAIT_HD void write_record(Team team, const Table& table, u32 index, u8* to) {
  const Row row = table.rows[index];
  SliceReader in = table.reader(row.slice);
  const Bytes name = name_of(table, index);
  const RecordLayout layout(row, name.count);
  RecordSink<Team> sink{team, to + layout.cigar, row.bases() == 0 ? nullptr : to + layout.seq};
  int at = 0;
  const auto put = [&](u32 word) { sink.put_word(to + (std::ptrdiff_t{4} * at++), word); };
  put(layout.end - 4);
  put(in.slice().contig);
  put(row.pos);
  put((u32{row.mapq} << 8) | (name.count + 1));
  put((u32{row.flags} << 16) | row.cigar_count);
  put(row.bases());
  put(row.mate_contig);
  put(row.mate_pos);
  put(row.template_length);
  const auto put_string = [&](Bytes text, u32 offset) {
    team.each({0, static_cast<int>(text.count + 1)}, [&](u32 i) { to[offset + i] = i < text.count ? text[i] : 0; });
  };
  put_string(name, bam::Record::kFixed);
  const FeatureWalker walk(in, row, table.first_uses(index), sink);
  in.check(sink.nibbles < kNoNibble);

  // The read's own qualities come after those of its features, and replace them.
  const u32 end = (table.uses_before[index + 1] - table.uses_before[table.first_row(row.slice)])[kQuality];
  const Bytes qualities = row.has_qualities() ? in.bytes(kQuality, end - row.length, row.length) : Bytes();
  team.each({0, static_cast<int>(row.bases())},
            [&](u32 i) { to[layout.quals + i] = i < qualities.count ? qualities[i] : reads::kMissing; });
  if (row.group_id.count > 0) {
    team.each({0, 3}, [&](int i) { to[layout.tags + i] = "RGZ"[i]; });
    put_string({table.compressed + row.group_id.first, row.group_id.count}, layout.tags + 3);
  }
  table.report(in);
}

}  // namespace plait::cram
