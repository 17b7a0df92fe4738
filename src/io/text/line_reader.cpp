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
#include "src/io/files/scratch_folder.hpp"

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

/// Text in any Unicode encoding, as UTF-8. Bytes that are no text become U+FFFD.
std::string to_utf8(std::string_view bytes) {
  std::string text(std::min(kMaxDecodedBytes, 3 * bytes.size()), 0);
  UErrorCode status = U_ZERO_ERROR;
  const int size = ucnv_convert("UTF-8", ucnv_detectUnicodeSignature(bytes.data(), size_of(bytes), nullptr, &status),
                                text.data(), size_of(text), bytes.data(), size_of(bytes), &status);
  return U_FAILURE(status) != 0 ? "\ufffd" : text.substr(0, size);
}

}  // namespace

struct LineReader::Handles {
  files::ScratchFolder scratch;
  hts::Bgzf file;
};

LineReader::LineReader(std::string path) : path_(std::move(path)), handles_(std::make_unique<Handles>()) {
  hts::Stream stream(files::open_input(path_));
  htsFormat format{};
  const bool is_known = !stream || hts_detect_format(stream.get(), &format) < 0 || format.format != unknown_format;
  if (stream) handles_->file.reset(bgzf_hopen(stream.get(), "r"));
  if (handles_->file) std::ignore = stream.release();
  files::require_connection();
  if (!handles_->file) {
    const std::string cause = hts::last_error();
    throw Error(Fault::kInput, path_, cause, "Check the path and its permissions");
  }
  const bool is_cut = is_bgzf() && bgzf_check_EOF(handles_->file.get()) == 0;
  files::require_connection();
  if (is_cut) throw Error(Fault::kInput, path_, "the file is cut short", "Copy or compress it again");
  std::error_code ignored;
  can_seek_ = bgzf_compression(handles_->file.get()) != gzip &&
              (files::is_url(path_) || std::filesystem::is_regular_file(path_, ignored));
  // htslib knows all text in ASCII or UTF-8, so ordinary files are streamed as they are.
  if (!is_known) decode();
}

LineReader::~LineReader() = default;

int LineReader::peek() {
  BGZF& file = *handles_->file;
  const int byte = bgzf_peek(&file);
  if (byte < 0) files::require_connection();
  // The end marker of a pipe or a URL may be looked for only now.
  if (byte < kEndOfFile || file.errcode != 0 ||
      (byte == kEndOfFile && is_bgzf() && (!can_seek_ || (files::is_url(path_) && !sought_)) &&
       file.last_block_eof == 0))
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or compress it again");
  return byte;
}

void LineReader::take(std::size_t count) {
  const std::size_t before = line_.size();
  line_.resize(before + count);
  if (bgzf_read(handles_->file.get(), &line_[before], count) != static_cast<ssize_t>(count)) {
    files::require_connection();
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or compress it again");
  }
}

void LineReader::decode() {
  while (line_.size() <= kMaxDecodedBytes && peek() != kEndOfFile) take(unread_in_block(*handles_->file).size());
  if (line_.size() > kMaxDecodedBytes)
    throw Error(Fault::kInput, path_, "this is not text in UTF-8, and is larger than 2 GiB", "Save it as UTF-8 text");
  const std::string text = to_utf8(std::exchange(line_, {}));
  if (text.find("\ufffd") != std::string::npos)
    throw Error(Fault::kInput, path_, "this is not text in UTF-8 or UTF-16", "Save it as UTF-8 text");
  const std::string copy = handles_->scratch.file("text");
  if (!(std::ofstream(copy, std::ios::binary) << text).flush()) handles_->scratch.fail();
  handles_->file.reset(bgzf_open(copy.c_str(), "r"));
  if (!handles_->file) handles_->scratch.fail();
  is_verbatim_ = false;
}

std::optional<std::string_view> LineReader::next() {
  ++line_number_;
  line_.clear();
  bool ended = false;
  while (!ended && peek() != kEndOfFile) {
    const std::string_view block = unread_in_block(*handles_->file);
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
  // Files that were joined have one at each joint.
  const std::size_t first = line_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  is_verbatim_ = is_verbatim_ && first == 0 && (!ended || line_[length] == '\n');
  return std::string_view(line_).substr(first, length - first);
}

bool LineReader::is_bgzf() const { return bgzf_compression(handles_->file.get()) == bgzf; }

std::uint64_t LineReader::tell() const { return bgzf_tell(handles_->file.get()); }

void LineReader::seek(std::uint64_t offset) {
  sought_ = true;
  if (bgzf_seek(handles_->file.get(), static_cast<std::int64_t>(offset), SEEK_SET) != 0) {
    throw Error(Fault::kInput, path_, "the file is damaged, or its index is stale", "Copy and index it again");
  }
}

}  // namespace plait::text
