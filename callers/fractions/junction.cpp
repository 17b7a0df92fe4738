#include "callers/fractions/junction.hpp"

#include <algorithm>

#include "callers/model/base_errors.hpp"
#include "callers/reads/mates.hpp"

namespace plait::fractions {
namespace {

using reads::CigarKind;
using reads::CigarSegment;

/// The scores are BWA-MEM's, but a base of low quality costs less.
constexpr int kMismatchCost = 4;
constexpr int kGapOpenCost = 6;
constexpr int kLongestJunctionGap = 30;
/// So many aligned bases before a clip are aligned again, since they may hide an indel.
constexpr int kRealignedBases = 12;

/// `before` bases are aligned, then `inserted` are inserted (or deleted, if negative), and then `after` are aligned.
struct Extension {
  int before = 0;
  int inserted = 0;
  int after = 0;
  int score = 0;
};

/// The best local alignment with at most one gap. `score(i, j)` compares the i-th base outwards with the j-th position.
template <class Score>
Extension best_extension(int bases, Score score) {
  std::vector<int> prefix(bases + 1);
  Extension best;
  for (int i = 0; i < bases; ++i) {
    prefix[i + 1] = prefix[i] + score(i, i);
    if (prefix[i + 1] > best.score) best = {i + 1, 0, 0, prefix[i + 1]};
  }
  for (int inserted = -kLongestJunctionGap; inserted <= kLongestJunctionGap && best.score < bases - kGapOpenCost;
       ++inserted) {
    Extension tail;
    for (int i = bases - 1; inserted != 0 && i > std::max(0, inserted); --i) {
      tail.score += score(i, i - inserted);
      tail = tail.score > 0 ? Extension{0, 0, tail.after + 1, tail.score} : Extension();
      const int before = i - std::max(0, inserted);
      const int total = prefix[before] + tail.score - kGapOpenCost - std::abs(inserted);
      if (total > best.score) best = {before, inserted, tail.after, total};
    }
  }
  return best;
}

/// `pieces` run towards the clip, which is the last. `step` is 1 if that is at the read's right end, and -1 at its
/// left.
void align_clip(const Read& read, RefView ref, int step, std::vector<CigarSegment>& pieces) {
  const CigarSegment clip = pieces.back();
  pieces.pop_back();
  const int again = std::min(kRealignedBases, pieces.back().length - 1);
  const int offset = step > 0 ? clip.offset - again : clip.offsets().end - 1 + again;
  const int pos = offset + clip.pos - clip.offset;
  const Extension found = best_extension(again + clip.length, [&](int base, int position) {
    const int at = pos + (step * position);
    if (ref.range().contains(at) && read.bases[offset + (step * base)] == ref[at]) return 1;
    return read.quals[offset + (step * base)] < model::kMinCountedQuality ? -1 : -kMismatchCost;
  });
  pieces.back().length += found.before - again;
  const int rest = again + clip.length - found.before - std::max(0, found.inserted) - found.after;
  for (const auto& [kind, length] :
       {std::pair(found.inserted > 0 ? CigarKind::kInsertion : CigarKind::kDeletion, std::abs(found.inserted)),
        {CigarKind::kAligned, found.after},
        {CigarKind::kClipped, rest}}) {
    if (length > 0) pieces.push_back({kind, 0, 0, length});
  }
}

int reference_length(std::span<const CigarSegment> pieces) {
  int length = 0;
  for (const CigarSegment& piece : pieces)
    length += piece.kind == CigarKind::kAligned || piece.kind == CigarKind::kDeletion ? piece.length : 0;
  return length;
}

}  // namespace

void JunctionReads::add(const reads::ReadSet& reads, int shift) {
  constexpr std::array kOps = {CigarOp::kMatch, CigarOp::kSoftClip, CigarOp::kInsertion, CigarOp::kDeletion};
  for (u32 index = 0; index < reads.size(); ++index) {
    Read read = reads.view({}, {}).through(index, std::numeric_limits<int>::max());
    // The pieces of a long read are joined again, from the first that is loaded. Its parts on both sides count.
    if (read.is_long) read.flags &= ~flag::kSupplementary;
    if (read.has(flag::kSupplementary) || (read.continues && read.pos > reads[0].pos)) continue;
    read.pos += shift;
    read.mate_pos += read.mate_pos < 0 ? 0 : shift;
    std::vector<CigarSegment> pieces;
    reads::each_cigar_segment(read, [&](const CigarSegment& piece) { pieces.push_back(piece); });
    const int step = shift == 0 ? 1 : -1;
    if (step < 0) std::ranges::reverse(pieces);
    if (pieces.back().kind == CigarKind::kClipped && pieces.back().positions().padded(1).contains(length_)) {
      const int before = reference_length(pieces);
      align_clip(read, ref_, step, pieces);
      if (step < 0) read.pos -= reference_length(pieces) - before;
      // The pair's length and the mate's position are those of the clipped alignments.
      read.template_length = 0;
    }
    if (step < 0) std::ranges::reverse(pieces);
    MovedRead& moved = moved_.emplace_back(MovedRead{read, {}});
    for (const CigarSegment& piece : pieces)
      moved.cigar.push_back((static_cast<u32>(piece.length) << 4) |
                            static_cast<u32>(kOps[static_cast<int>(piece.kind)]));
  }
}

reads::ReadSet JunctionReads::sorted(const reads::ReadFilter& filter) {
  // Mates that overlap count once, which needs their new positions.
  std::ranges::stable_sort(moved_, {},
                           [](const MovedRead& one) { return std::pair(one.read.sample, one.read.name_hash); });
  for (std::size_t index = 1; index < moved_.size(); ++index) {
    Read& first = moved_[index - 1].read;
    Read& second = moved_[index].read;
    if (first.name_hash != second.name_hash || !reads::are_mates(first.flags, second.flags)) continue;
    first.mate_pos = second.pos;
    second.mate_pos = first.pos;
    if (first.template_length == 0 || second.template_length == 0) first.template_length = second.template_length = 0;
  }
  std::ranges::stable_sort(moved_, {}, [](const MovedRead& one) { return one.read.pos; });
  reads::ReadSet joined;
  for (auto& [read, cigar] : moved_) {
    read.cigar = cigar;
    const auto copy_bases = [bases = read.bases](std::span<u8> to) {
      std::ranges::copy(bases, to.begin());
      return false;
    };
    joined.add(read, "", ref_, copy_bases, filter);
  }
  return joined;
}

}  // namespace plait::fractions
