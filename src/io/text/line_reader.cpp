#include "src/io/text/line_reader.hpp"

#include <unicode/ucnv.h>

#include <filesystem>
#include <fstream>
#include <limits>
#include <utility>

#include "plait/detail/base/portable.hpp"
#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/files/remote_file.hpp"

namespace plait::text {
namespace {

constexpr int kEndOfFile = -1;

/// What is left of the block that `bgzf_peek` loaded.
std::string_view unread_in_block(const BGZF& file) {
  return std::string_view(static_cast<const char*>(file.uncompressed_block), file.block_length)
      .substr(file.block_offset);
}

/// ICU counts bytes in 32 bits.
constexpr std::size_t kMaxDecodedBytes = std::numeric_limits<int>::max();

/// Bytes that are no text in the encoding become U+FFFD.
std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text(std::min(kMaxDecodedBytes, 3 * bytes.size()), 0);
  UErrorCode status = U_ZERO_ERROR;
  const int size = ucnv_convert("UTF-8", encoding, text.data(), size_of(text), bytes.begin(), size_of(bytes), &status);
  return U_FAILURE(status) != 0 ? "\ufffd" : text.substr(0, size);
}

}  // namespace

LineReader::LineReader(std::string path) : path_(std::move(path)) {
  hts::Stream stream(files::open_input(path_));
  hts::Bgzf file(stream ? bgzf_hopen(stream.get(), "r") : nullptr);
  if (file) std::ignore = stream.release();
  files::require_connection();
  if (!file) hts::fail_to_read(path_, "Check the path and its permissions");
  file_ = std::move(file);
  const bool is_cut = is_bgzf() && bgzf_check_EOF(file_.get()) == 0;
  files::require_connection();
  if (is_cut) throw Error(Fault::kInput, path_, "the file is cut short", "Copy or compress it again");
  std::error_code ignored;
  can_seek_ = bgzf_compression(file_.get()) != gzip &&
              (files::is_url(path_) || std::filesystem::is_regular_file(path_, ignored));
  // ICU knows the byte-order marks. UTF-8 needs no decoding, so ordinary files are streamed as they are.
  const std::string_view start = peek() == kEndOfFile ? "" : unread_in_block(*file_);
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(start.begin(), size_of(start), nullptr, &status);
  if (encoding != nullptr && encoding != std::string_view("UTF-8")) decode(encoding);
}

int LineReader::peek() {
  BGZF& file = *file_;
  const int byte = bgzf_peek(&file);
  if (byte < 0) files::require_connection();
  // A pipe's or a URL's EOF marker can be checked only once it has been read.
  if (byte < kEndOfFile || file.errcode != 0 ||
      (byte == kEndOfFile && is_bgzf() && (!can_seek_ || (files::is_url(path_) && !sought_)) &&
       file.last_block_eof == 0))
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or compress it again");
  return byte;
}

void LineReader::take(std::size_t count) {
  const std::size_t before = line_.size();
  line_.resize(before + count);
  if (bgzf_read(file_.get(), &line_[before], count) != static_cast<ssize_t>(count)) {
    files::require_connection();
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or compress it again");
  }
}

void LineReader::decode(const char* encoding) {
  while (line_.size() <= kMaxDecodedBytes && peek() != kEndOfFile) take(unread_in_block(*file_).size());
  if (line_.size() > kMaxDecodedBytes)
    throw Error(Fault::kInput, path_, "this is not text in UTF-8, and is larger than 2 GiB", "Save it as UTF-8 text");
  const std::string text = to_utf8(std::exchange(line_, {}), encoding);
  if (text.find("\ufffd") != std::string::npos)
    throw Error(Fault::kInput, path_, "this is not text in UTF-8 or UTF-16", "Save it as UTF-8 text");
  const std::string copy = scratch_.file("text");
  if (!(std::ofstream(copy, std::ios::binary) << text).flush()) scratch_.fail();
  file_ = hts::Bgzf(bgzf_open(copy.c_str(), "r"));
  if (!file_) scratch_.fail();
  is_verbatim_ = false;
}

std::optional<std::string_view> LineReader::next() {
  ++line_number_;
  line_.clear();
  bool ended = false;
  while (!ended && peek() != kEndOfFile) {
    const std::string_view block = unread_in_block(*file_);
    std::string_view part = block.substr(0, block.find('\n'));
    part = part.substr(0, part.find('\r'));
    if (part.find('\0') != std::string_view::npos)
      throw Error(Fault::kInput, place(), "this is not text in UTF-8 or UTF-16", "Save it as UTF-8 text");
    if (line_.size() + part.size() > kMaxLineBytes)
      throw Error(Fault::kInput, place(), "the line is longer than 256 MiB", "Check that this is the right file");
    ended = part.size() < block.size();
    take(part.size() + (ended ? 1 : 0));
  }
  if (line_.empty()) return {};
  const std::size_t length = line_.size() - (ended ? 1 : 0);
  line_has_end_ = ended;
  if (line_.back() == '\r' && peek() == '\n') take(1);
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  // Concatenated files have a mark at each join.
  const std::size_t first = line_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  is_verbatim_ = is_verbatim_ && first == 0 && (!ended || line_[length] == '\n');
  return std::string_view(line_).substr(first, length - first);
}

bool LineReader::is_bgzf() const { return bgzf_compression(file_.get()) == bgzf; }

std::uint64_t LineReader::tell() const { return bgzf_tell(file_.get()); }

void LineReader::seek(std::uint64_t offset) {
  sought_ = true;
  if (bgzf_seek(file_.get(), static_cast<std::int64_t>(offset), SEEK_SET) != 0)
    throw Error(Fault::kInput, path_, "the file is damaged, or its index is stale", "Copy and index it again");
}

}  // namespace plait::text
