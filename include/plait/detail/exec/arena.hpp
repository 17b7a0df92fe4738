#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace plait {

/// A bump allocator for one tile at a time. Kept and scratch arrays come from the two ends of a slab; one that does not
/// fit is allocated separately until `clear`. Elements are uninitialised. kSlack bytes after an array may be read.
class Arena {
 public:
  static constexpr std::size_t kSlack = 16;

  class Source {
   public:
    virtual ~Source() = default;
    /// Returns memory aligned to kAlignment, or throws.
    virtual std::byte* take(std::size_t bytes) = 0;
    virtual void give_back(std::span<std::byte> piece) noexcept = 0;
  };

  static constexpr std::size_t kAlignment = 256;

  /// The slab grows to what the tiles need, between `least` and `most` bytes.
  Arena(Source& source, std::size_t least, std::size_t most) : source_(&source), least_(least), most_(most) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    drop_pieces();
    if (!slab_.empty()) source_->give_back(slab_);
  }

  /// Lives until `clear`.
  template <class T>
  std::span<T> keep(std::size_t count) {
    return {reinterpret_cast<T*>(take(count * sizeof(T), false)), count};
  }

  /// Lives until `drop_scratch`.
  template <class T>
  std::span<T> scratch(std::size_t count) {
    return {reinterpret_cast<T*>(take(count * sizeof(T), true)), count};
  }

  [[nodiscard]] std::size_t slab_bytes() const { return slab_.size(); }

  void drop_scratch() { scratch_ = 0; }

  /// `rewind` frees all arrays that were allocated since `set_mark`, and all scratch arrays.
  void set_mark() { mark_ = {kept_, pieces_.size()}; }
  void rewind() {
    for (; pieces_.size() > mark_.pieces; pieces_.pop_back()) {
      in_pieces_ -= rounded(pieces_.back().size());
      source_->give_back(pieces_.back());
    }
    kept_ = mark_.kept;
    scratch_ = 0;
  }

  void clear() {
    drop_pieces();
    kept_ = scratch_ = 0;
    if (slab_.size() >= std::clamp(needed_, least_, most_)) return;
    if (!slab_.empty()) source_->give_back(std::exchange(slab_, {}));
    const std::size_t bytes = std::clamp(rounded(needed_ + (needed_ / 2)), least_, most_);
    slab_ = {source_->take(bytes), bytes};
  }

  /// Frees the arrays that did not fit in the slab.
  void drop_pieces() {
    for (const std::span<std::byte> piece : pieces_) source_->give_back(piece);
    pieces_.clear();
    in_pieces_ = 0;
  }

 private:
  static std::size_t rounded(std::size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

  std::byte* take(std::size_t bytes, bool from_top) {
    const std::size_t room = rounded(bytes + kSlack);
    needed_ = std::max(needed_, kept_ + scratch_ + in_pieces_ + room);
    if (kept_ + scratch_ + room > slab_.size()) {
      in_pieces_ += room;
      return pieces_.emplace_back(source_->take(bytes + kSlack), bytes + kSlack).data();
    }
    (from_top ? scratch_ : kept_) += room;
    return from_top ? &slab_[slab_.size() - scratch_] : &slab_[kept_ - room];
  }

  Source* source_;
  std::size_t least_;
  std::size_t most_;
  std::span<std::byte> slab_;
  std::vector<std::span<std::byte>> pieces_;
  std::size_t kept_ = 0;
  std::size_t scratch_ = 0;
  std::size_t in_pieces_ = 0;
  std::size_t needed_ = 0;
  struct {
    std::size_t kept = 0;
    std::size_t pieces = 0;
  } mark_;
};

}  // namespace plait
