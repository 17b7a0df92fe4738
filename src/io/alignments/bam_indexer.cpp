#include "src/io/alignments/bam_indexer.hpp"

#include <htslib/hts_endian.h>

#include <filesystem>

#include "plait/error.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/hts/handles.hpp"
#include "src/threads/ordered.hpp"

namespace plait::alignments {
namespace {

using files::kOffsetShift;
static_assert(kIndexWindowShift == hts::kCsiShift);

/// A record's size, and then the fixed fields that it counts (SAM specification, section 4.2).
constexpr std::size_t kSizeBytes = 4;
constexpr std::size_t kFixedBytes = 32;

std::span<const u8> bytes_of(std::string_view text) { return {reinterpret_cast<const u8*>(text.data()), text.size()}; }

/// The fields after a record's size.
struct FixedFields {
  const u8* bytes;

  [[nodiscard]] int contig() const { return le_to_i32(bytes); }
  [[nodiscard]] int pos() const { return le_to_i32(bytes + 4); }
  [[nodiscard]] u32 cigar_at() const { return kFixedBytes + bytes[8]; }
  [[nodiscard]] u32 cigar_count() const { return le_to_u16(bytes + 12); }
  [[nodiscard]] bool is_mapped() const { return (le_to_u16(bytes + 14) & BAM_FUNMAP) == 0; }

  [[nodiscard]] bool are_valid(u64 size, int contigs) const {
    const u64 bases = le_to_u32(bytes + 16);
    const Range known{-1, contigs};
    return known.contains(contig()) && known.contains(le_to_i32(bytes + 20)) && (pos() >= 0 || contig() < 0) &&
           cigar_at() > kFixedBytes && cigar_at() + (u64{4} * cigar_count()) + ((bases + 1) / 2) + bases <= size;
  }

  /// This needs the whole record.
  [[nodiscard]] i64 end() const {
    i64 span = 0;
    for (u32 index = 0; is_mapped() && index < cigar_count(); ++index) {
      const u32 element = le_to_u32(bytes + cigar_at() + (std::size_t{4} * index));
      span += (bam_cigar_type(bam_cigar_op(element)) & 2) != 0 ? bam_cigar_oplen(element) : 0;
    }
    return pos() + std::max<i64>(1, span);
  }
};

/// The records that start in some consecutive blocks.
struct Piece {
  u64 entry = 0;  ///< the virtual offset of the first, and of the next after them
  u64 exit = 0;
  std::vector<RecordGroup> groups;
  bool is_valid = false;

  /// Returns false if the record is out of order.
  bool add(RecordGroup record) {
    RecordGroup* last = groups.empty() || groups.back().contig != record.contig ? nullptr : &groups.back();
    if (last != nullptr && record.contig >= 0 && record.first_pos < last->last_pos) return false;
    const auto windows = [](const RecordGroup& group) {
      return std::pair(group.first_pos >> kIndexWindowShift, (group.end - 1) >> kIndexWindowShift);
    };
    if (last != nullptr && (record.contig < 0 || windows(record) == windows(*last))) {
      last->last_pos = record.last_pos;
      last->offset_after = record.offset_after;
    } else {
      groups.push_back(record);
    }
    return true;
  }
};

class PieceReader {
 public:
  PieceReader(const std::string& path, u64 file_size, int contigs)
      : file_(path, std::ios::binary), blocks_(path), file_size_(file_size), contigs_(contigs) {}

  /// As `read` without an entry, but only the two ends of the piece are decompressed here.
  Piece scan(const ChunkScanner& scanner, std::optional<u64> entry, u64 begin, u64 end) {
    if (!entry) entry = first_record_from(begin);
    const std::optional<u64> exit = first_record_from(end);
    auto groups = entry && exit && *entry < *exit ? scanner(*entry, *exit) : std::nullopt;
    return groups ? Piece{*entry, *exit, std::move(*groups), true} : read(entry, begin, end);
  }

  /// Reads the records that start in a block before the file offset `end`, from the virtual offset `entry` on. Without
  /// that, it guesses the first record of the blocks from `begin` on.
  Piece read(std::optional<u64> entry, u64 begin, u64 end) {
    Piece piece;
    try {
      if (entry) open_block(*entry >> kOffsetShift, *entry % files::kMaxBlockBytes);
      piece.is_valid = (entry || guess_entry(begin, end)) && read_records(end, piece);
    } catch (const Error&) {
      piece.is_valid = false;
    }
    return piece;
  }

 private:
  [[nodiscard]] std::string_view text() const { return block_ < file_size_ ? blocks_.text() : std::string_view(); }
  [[nodiscard]] u64 next_block() const { return block_ + blocks_.bytes().size(); }

  void open_block(u64 block, std::size_t at) {
    block_ = block;
    at_ = at;
    if (block_ < file_size_) blocks_.read(block_);
  }

  /// Moves past the blocks that have no more bytes. Returns false at the end of the file.
  bool find_byte() {
    while (block_ < file_size_ && at_ >= text().size()) open_block(next_block(), 0);
    return block_ < file_size_;
  }

  /// The next bytes, or fewer at the end of the file. They are valid until the next call.
  std::span<const u8> take(std::size_t count) {
    if (at_ + count <= text().size()) return bytes_of(text().substr(std::exchange(at_, at_ + count), count));
    gathered_.clear();
    while (gathered_.size() < count && find_byte()) {
      const std::string_view part = text().substr(at_, count - gathered_.size());
      gathered_ += part;
      at_ += part.size();
    }
    return bytes_of(gathered_);
  }

  /// Whether a record's fixed fields and name fit at that place in the block, and look right.
  [[nodiscard]] bool looks_like_record(std::size_t at) const {
    constexpr u32 kLongestGuess = 1 << 24;
    const std::span<const u8> left = bytes_of(text()).subspan(at);
    if (left.size() < kSizeBytes + kFixedBytes) return false;
    const FixedFields fields{&left[kSizeBytes]};
    const u32 size = le_to_u32(left.data());
    const std::size_t name_end = kSizeBytes + fields.cigar_at() - 1;
    return size < kLongestGuess && fields.are_valid(size, contigs_) && name_end < left.size() && left[name_end] == 0;
  }

  bool guess_entry(u64 begin, u64 end) {
    gathered_.resize(std::min<u64>(files::kMaxBlockBytes + files::kBlockHeaderBytes, file_size_ - begin));
    if (!file_.seekg(static_cast<std::streamoff>(begin)).read(gathered_.data(), std::ssize(gathered_))) return false;
    std::size_t skipped = 0;
    while (skipped < gathered_.size() && files::block_size(bytes_of(gathered_).subspan(skipped)) == 0) ++skipped;
    for (open_block(begin + skipped, 0); block_ < end && find_byte(); ++at_) {
      if (!looks_like_record(at_)) continue;
      const std::size_t next = at_ + kSizeBytes + le_to_u32(&bytes_of(text())[at_]);
      constexpr std::size_t kMostBytesToJudge = kSizeBytes + kFixedBytes + 255;
      if (next + kMostBytesToJudge > text().size() || looks_like_record(next)) return true;
    }
    return false;
  }

  /// A guess at the virtual offset of the first record in the blocks from that file offset on.
  std::optional<u64> first_record_from(u64 begin) {
    if (begin == file_size_) return begin << kOffsetShift;
    try {
      const bool found = guess_entry(begin, std::min(file_size_, begin + kIndexedPieceBytes));
      return found ? std::optional((block_ << kOffsetShift) + at_) : std::nullopt;
    } catch (const Error&) {
      return {};
    }
  }

  bool read_records(u64 end, Piece& piece) {
    find_byte();
    piece.entry = (block_ << kOffsetShift) + at_;
    for (; block_ < end; find_byte()) {
      const std::span<const u8> size_field = take(kSizeBytes);
      const int size = size_field.size() == kSizeBytes ? le_to_i32(size_field.data()) : 0;
      if (std::cmp_less(size, kFixedBytes)) return false;
      const std::span<const u8> record = take(size);
      const FixedFields fields{record.data()};
      if (size_of(record) < size || !fields.are_valid(size, contigs_)) return false;
      // Indexes give the end of a block as the start of the next.
      const u64 after = at_ == text().size() ? next_block() << kOffsetShift : (block_ << kOffsetShift) + at_;
      if (!piece.add({fields.contig(), fields.pos(), fields.pos(), fields.end(), after})) return false;
    }
    piece.exit = (block_ << kOffsetShift) + at_;
    return true;
  }

  std::ifstream file_;
  files::BgzfReader blocks_;
  u64 file_size_;
  int contigs_;
  u64 block_ = 0;       ///< the file offset of the open block
  std::size_t at_ = 0;  ///< in its text
  std::string gathered_;
};

/// Thrown to stop the pipeline.
struct NotIndexable : std::exception {};

}  // namespace

bool index_bam(const std::string& path, u64 first_record, std::span<const Contig> contigs,
               const std::string& index_path, const ChunkScanner& scanner, u64 piece_bytes) {
  const hts::Silence silence;
  const int format = hts::needs_csi(contigs) ? HTS_FMT_CSI : HTS_FMT_BAI;
  const hts::Index index(
      hts_idx_init(size_of(contigs), format, first_record, hts::kCsiShift, /*n_lvls=*/format == HTS_FMT_CSI ? 6 : 5));
  std::error_code failed;
  const u64 file_size = std::filesystem::file_size(path, failed);
  const u64 first_block = first_record >> kOffsetShift;
  if (!index || failed || first_block >= file_size) return false;
  const auto start_of = [&](u64 piece) { return std::min(file_size, first_block + (piece * piece_bytes)); };
  threads::Workers<PieceReader> readers(
      [&] { return std::make_unique<PieceReader>(path, file_size, size_of(contigs)); });

  u64 taken = 0;
  u64 entry = first_record;
  RecordGroup last{-1, 0, 0, 0, first_record};
  const auto add_piece = [&](const Piece& piece) {
    if (!piece.is_valid) throw NotIndexable();
    for (const RecordGroup& group : piece.groups) {
      if ((group.contig >= 0 && group.contig == last.contig && group.first_pos < last.last_pos) ||
          hts_idx_push(index.get(), group.contig, group.first_pos, group.end, group.offset_after, 1) != 0)
        throw NotIndexable();
      last = group;
    }
    entry = piece.exit;
  };
  try {
    threads::run_in_order((file_size - first_block + piece_bytes - 1) / piece_bytes, readers,
                          [&](PieceReader& reader, u64 piece) {
                            const auto known = piece == 0 ? std::optional(first_record) : std::nullopt;
                            return scanner ? reader.scan(scanner, known, start_of(piece), start_of(piece + 1))
                                           : reader.read(known, start_of(piece), start_of(piece + 1));
                          },
                          [&](const Piece& guessed) {
                            ++taken;
                            if (guessed.is_valid && guessed.entry == entry) {
                              add_piece(guessed);
                            } else {
                              add_piece(readers.local()->read(entry, 0, start_of(taken)));
                            }
                          });
  } catch (const NotIndexable&) {
    return false;
  }
  return hts_idx_finish(index.get(), last.offset_after) == 0 &&
         hts_idx_save_as(index.get(), "", index_path.c_str(), format) == 0;
}

}  // namespace plait::alignments
