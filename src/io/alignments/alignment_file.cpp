#include "src/io/alignments/alignment_file.hpp"

#include <fcntl.h>
#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>
#include <unordered_set>

#include "plait/error.hpp"
#include "src/io/alignments/alignment_handles.hpp"
#include "src/io/files/path_checks.hpp"

namespace plait::alignments {
namespace {

/// Leaves room for halos and soft clips in 32-bit positions.
constexpr i64 kMaxContigLength = std::numeric_limits<int>::max() - 1'000'000;

std::string sample_from_path(const std::string& path) {
  std::string name =
      std::filesystem::path(path == "-" ? "stdin" : path.substr(0, files::is_url(path) ? path.find('?') : path.size()))
          .stem();
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, '_');
  return name;
}

}  // namespace

AlignmentFile::Handles::Handles(const std::string& path, const std::string& name) : file(files::open_to_read(path)) {
  files::require_connection();
  if (!file && errno != ENOEXEC) {
    const bool too_many = errno == EMFILE || errno == ENFILE;
    const std::string cause = hts::last_error();
    throw Error(too_many ? Fault::kResource : Fault::kInput, name, cause,
                too_many ? "Each thread opens each file: use fewer --threads, or raise ulimit -n"
                         : "Check that the file is whole, and its path and permissions");
  }
  if (!file || (format() != ::bam && format() != sam && !is_cram()))
    throw Error(Fault::kInput, name, "this is not a BAM or CRAM file",
                "Align the reads, and sort them with samtools sort. A list of files must be named .list");
}

std::vector<Contig> contigs_of(const sam_hdr_t* header, const std::string& name) {
  std::vector<Contig> contigs;
  std::unordered_set<std::string_view> names;
  for (int index = 0; index < sam_hdr_nref(header); ++index) {
    const std::string_view contig = sam_hdr_tid2name(header, index);
    if (sam_hdr_tid2len(header, index) > kMaxContigLength)
      throw Error(Fault::kInput, name, fmt::format("contig {} is longer than 2.1 Gb", contig),
                  "Split it in the reference");
    if (!names.insert(contig).second)
      throw Error(Fault::kInput, name, fmt::format("its header has contig {} twice", contig), "Give each its own name");
    contigs.push_back({std::string(contig), static_cast<int>(sam_hdr_tid2len(header, index))});
  }
  if (contigs.empty()) throw Error(Fault::kInput, name, "its header names no contig", "Align the reads first");
  return contigs;
}

AlignmentFile::AlignmentFile(std::string path, std::string index_path, const HeaderCheck& check,
                             const FileScanner& scanner)
    : path_(std::move(path)), readable_path_(path_), index_path_(std::move(index_path)) {
  if (const std::size_t mark = path_.find(HTS_IDX_DELIM); mark != std::string::npos) {
    if (index_path_.empty()) index_path_ = path_.substr(mark + std::string_view(HTS_IDX_DELIM).size());
    readable_path_ = path_ = path_.substr(0, mark);
  }
  if (files::is_pipe(path_)) readable_path_ = save_pipe(path_, scratch_, check);
  try {
    open_with_header();
    read_header();
    if (check) check(path_, contigs_);
    if (handles_->format() == sam) {
      readable_path_ = sam_to_bam(readable_path_, path_, scratch_);
      index_path_.clear();
      open_with_header();
    }
    open_descriptor();
    open_index(scanner);
  } catch (const Error&) {
    if (descriptor_ >= 0) close(descriptor_);
    files::require_connection();
    throw;
  }
  files::require_connection();
}

void AlignmentFile::open_descriptor() {
  const auto version = hts_get_format(handles_->file.get())->version;
  const bool has_known_layout = handles_->is_cram() ? version.major == 3 && version.minor <= 1
                                                    : bgzf_compression(handles_->file->fp.bgzf) == bgzf;
  if (has_known_layout && !files::is_url(readable_path_))
    descriptor_ = open(readable_path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ >= 0) size_ = std::max<off_t>(0, lseek(descriptor_, 0, SEEK_END));
}

void AlignmentFile::open_with_header() {
  handles_ = std::make_unique<Handles>(readable_path_, path_);
  if (hts_check_EOF(handles_->file.get()) <= 0)
    throw Error(Fault::kInput, path_, "the file is cut short: it has no end marker", "Copy or write it again");
  handles_->header.reset(sam_hdr_read(handles_->file.get()));
  if (!handles_->header) throw Error(Fault::kInput, path_, "its header cannot be read", "Copy or write the file again");
}

AlignmentFile::~AlignmentFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool AlignmentFile::read_bytes(u64 from, std::span<u8> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(from));
    if (count <= 0) return false;
    from += count;
    bytes = bytes.subspan(count);
  }
  return true;
}

std::string_view AlignmentFile::header_text() const {
  const char* text = sam_hdr_str(handles_->header.get());
  return text == nullptr ? "" : text;
}

std::string_view AlignmentFile::platform_of(std::string_view group) const {
  const auto index = group.empty() ? 0 : std::ranges::find(group_ids_, group) - group_ids_.begin();
  return index < size_of(group_ids_) ? std::string_view(group_platforms_[index]) : "";
}

void AlignmentFile::name_library(const std::string& group, const std::string& name) {
  if (read_groups_.empty()) {
    libraries_.front().library = name;
    return;
  }
  read_groups_.at(group).library = name;
  std::set<LibraryName> distinct;
  for (const auto& [id, library] : read_groups_) distinct.insert(library);
  libraries_.assign(distinct.begin(), distinct.end());
}

void AlignmentFile::read_header() {
  sam_hdr_t* header = handles_->header.get();
  contigs_ = contigs_of(header, path_);
  const int groups = sam_hdr_count_lines(header, "RG");
  if (groups < 0) throw Error(Fault::kInput, path_, "its header is malformed", "Mend it with samtools reheader");
  hts::Text text;
  for (int index = 0; index < groups; ++index) {
    const auto tag = [&](const char* key) {
      return std::string(sam_hdr_find_tag_pos(header, "RG", index, key, text.get()) == 0 ? text.view() : "");
    };
    group_ids_.push_back(tag("ID"));
    group_platforms_.push_back(tag("PL"));
    if (!tag("SM").empty()) read_groups_[tag("ID")] = libraries_.emplace_back(LibraryName{tag("SM"), tag("LB")});
  }
  if (libraries_.empty()) libraries_.push_back({sample_from_path(path_), ""});
  std::ranges::sort(libraries_);
  libraries_.erase(std::ranges::unique(libraries_).begin(), libraries_.end());
}

}  // namespace plait::alignments
