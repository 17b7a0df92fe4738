#pragma once
// A mapped read is stored as its features: the places where it differs from the reference (CRAM specification, section
// 10.6). Qualities that only features give, and features that overlap or are empty, are left to htslib.

#include "callers/cram/row.hpp"

namespace plait::cram {

/// The most that a read's CIGAR may add up to, so that any element's length fits.
inline constexpr u32 kMaxCigarLength = (1 << 28) - 1;

/// What a feature takes from a series, and the part of a CIGAR that it makes.
struct FeatureKind {
  Series series;
  CigarOp op;
};

/// The series is kName for an unknown code. `B` takes a quality too.
PLAIT_HD inline FeatureKind kind_of_feature(u8 code) {
  switch (code) {
    case 'X':
      return {kSubstitution, CigarOp::kMatch};
    case 'B':
      return {kBase, CigarOp::kMatch};
    case 'b':
      return {kBaseRun, CigarOp::kMatch};
    case 'Q':
      return {kQuality, CigarOp::kMatch};
    case 'i':
      return {kBase, CigarOp::kInsertion};
    case 'I':
      return {kInsertion, CigarOp::kInsertion};
    case 'S':
      return {kSoftClip, CigarOp::kSoftClip};
    case 'D':
      return {kDeletion, CigarOp::kDeletion};
    case 'N':
      return {kSkip, CigarOp::kSkip};
    case 'H':
      return {kHardClip, CigarOp::kHardClip};
    case 'P':
      return {kPadding, CigarOp::kPad};
    default:
      return {kName, CigarOp::kMatch};
  }
}

PLAIT_HD inline Uses count_uses(SliceReader& in, const Row& row) {
  Uses uses{};
  for (u32 index = 0; index < row.features.count && in.ok(); ++index) {
    const u8 code = in.byte(kFeatureCode, row.features.first + index);
    const Series series = kind_of_feature(code).series;
    if (in.check(series != kName)) ++uses[series];
    if (code == 'B') ++uses[kQuality];
  }
  in.check(row.has_qualities() || uses[kQuality] == 0);
  if (row.has_qualities()) uses[kQuality] += row.length;
  if (!row.is_mapped()) uses[kBase] = row.length;
  return uses;
}

/// Goes through a read from its start. `Sink` gets element(index, packed) for each element of the CIGAR, and
/// letters(offset, bytes) for each stretch of bases. It gets nothing beyond the read's length, even if that is invalid.
template <class Sink>
class FeatureWalker {
 public:
  /// `next` has the row's first value in each series.
  PLAIT_HD FeatureWalker(SliceReader& in, const Row& row, const Uses& next, Sink& sink)
      : in_(&in), length_(row.length), next_(next), sink_(&sink), pos_(row.pos) {
    if (!row.is_mapped()) {
      sink.letters(0, in.bytes(kBase, next[kBase], row.length));
      return;
    }
    // Each feature's 1-based place in the read is stored as the distance from the one before.
    u32 place = 0;
    for (u32 index = row.features.first; index != row.features.end() && in.ok(); ++index) {
      place += in.number_to(length_ + 1 - place, kFeaturePosition, index);
      if (in.check(place > 0)) add_feature(in.byte(kFeatureCode, index), place - 1);
    }
    match_to(length_);
    end_element();
  }

  [[nodiscard]] PLAIT_HD i64 end() const { return pos_; }
  [[nodiscard]] PLAIT_HD u32 cigar_count() const { return elements_; }

 private:
  PLAIT_HD void add_feature(u8 code, u32 offset) {
    const auto [series, op] = kind_of_feature(code);
    if (!in_->check(series != kName)) return;
    match_to(offset);
    const u32 index = next_[series]++;
    if (series == kQuality) {
      in_->check(offset < length_);
    } else if (series >= kDeletion) {
      add_element(op, in_->number_to(kMaxCigarLength, series, index));
    } else if (in_->check(offset == done_)) {
      add_letters(op, letters_of(series, index));
    }
  }

  PLAIT_HD Bytes letters_of(Series series, u32 index) {
    if (series == kBase) return in_->bytes(kBase, index, 1);
    if (series != kSubstitution) return in_->array(series, index);
    const u8 code = in_->byte(kSubstitution, index);
    const Bytes reference = in_->reference(pos_, 1);
    if (!in_->check(code < 4 && reference.count == 1)) return {};
    int base = 0;
    while (base < 4 && reference[0] != static_cast<u8>("ACGT"[base])) ++base;
    return {&in_->slice().substitutes[base][code], 1};
  }

  PLAIT_HD void match_to(u32 offset) {
    if (offset > done_) add_letters(CigarOp::kMatch, in_->reference(pos_, offset - done_));
  }

  PLAIT_HD void add_letters(CigarOp op, Bytes letters) {
    if (!in_->check(letters.count <= length_ - done_)) return;
    sink_->letters(done_, letters);
    done_ += letters.count;
    add_element(op, letters.count);
  }

  /// Neighbours of one kind are joined, unless they are soft clips.
  PLAIT_HD void add_element(CigarOp op, u32 length) {
    if (!in_->check(length > 0 && length <= kMaxCigarLength - total_)) return;
    if (op != op_ || op == CigarOp::kSoftClip) end_element();
    op_ = op;
    open_ += length;
    total_ += length;
    if (op == CigarOp::kMatch || op == CigarOp::kDeletion || op == CigarOp::kSkip) pos_ += length;
  }

  PLAIT_HD void end_element() {
    if (open_ > 0) sink_->element(elements_++, (open_ << 4) | static_cast<u32>(op_));
    open_ = 0;
  }

  SliceReader* in_;
  u32 length_;
  Uses next_;
  Sink* sink_;
  i64 pos_;       ///< on the reference
  u32 done_ = 0;  ///< of the read's bases
  CigarOp op_ = CigarOp::kMatch;
  u32 open_ = 0;  ///< the length of the element that the sink has not got yet
  u32 total_ = 0;
  u32 elements_ = 0;
};

}  // namespace plait::cram
