#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "src/io/files/scratch_folder.hpp"

struct BGZF;

namespace plait::text {

/// Longer than the longest human chromosome, which a FASTA file may hold in one line.
inline constexpr std::size_t kMaxLineBytes = 1 << 28;

/// The lines of a plain, gzipped or bgzipped file in UTF-8 or UTF-16, without byte-order marks and line endings (LF,
/// CRLF or CR).
class LineReader {
 public:
  explicit LineReader(std::string path);

  /// Nothing at the end of the file. The text is valid until the next call.
  std::optional<std::string_view> next();

  /// Plain and bgzipped files can seek to an offset from `tell`. After a seek, messages have no line numbers.
  [[nodiscard]] bool can_seek() const { return can_seek_; }
  [[nodiscard]] bool is_bgzf() const;
  [[nodiscard]] std::uint64_t tell() const;
  void seek(std::uint64_t offset);

  /// False if the file ended within the last line read.
  [[nodiscard]] bool line_has_end() const { return line_has_end_; }
  /// Whether the lines read so far, each followed by LF, reproduce the file's bytes.
  [[nodiscard]] bool is_verbatim() const { return is_verbatim_; }

  /// "path, line N", for the last line read.
  [[nodiscard]] std::string place() const {
    return sought_ || line_number_ == 0 ? path_ : path_ + ", line " + std::to_string(line_number_);
  }

 private:
  int peek();
  void take(std::size_t count);
  void decode(const char* encoding);

  std::string path_;
  files::ScratchFolder scratch_;
  std::shared_ptr<BGZF> file_;  ///< never shared; this pointer needs no htslib header
  std::string line_;
  std::size_t line_number_ = 0;
  bool can_seek_ = false;
  bool line_has_end_ = true;
  bool is_verbatim_ = true;
  bool sought_ = false;
};

}  // namespace plait::text
