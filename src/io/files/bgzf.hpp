#pragma once
// BGZF one block at a time, for threads that compress their own output and for copying blocks as they are.

#include <fstream>
#include <memory>
#include <string>
#include <string_view>

#include "plait/detail/base/portable.hpp"

struct libdeflate_decompressor;

namespace plait::files {

/// The most text that is put in a block.
inline constexpr std::size_t kMaxText = 0xff00;

/// An offset is a block's place in the file, shifted by this, plus a place in its text.
inline constexpr int kOffsetShift = 16;

/// Appends `text` as one block. An empty one ends a file. ISA-L makes a gVCF a tenth larger than libdeflate does, in a
/// third of the time.
void append_block(std::string_view text, std::string& bytes);

/// Appends as many blocks as `text` needs.
void append_blocks(std::string_view text, std::string& bytes);
/// Appends one block of text that is compressed already.
void append_deflated(std::string_view deflated, std::string_view text, std::string& bytes);

class BgzfReader {
 public:
  explicit BgzfReader(std::string path);
  ~BgzfReader();

  /// Reads and checks the block at that byte of the file.
  void read(u64 place);
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  std::string path_;
  std::ifstream file_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
  std::string bytes_;
  std::string text_;
};

}  // namespace plait::files
