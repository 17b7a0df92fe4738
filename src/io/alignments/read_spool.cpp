// Temporary copies of inputs that do not allow random access.

#include <spdlog/spdlog.h>

#include <fstream>

#include "plait/error.hpp"
#include "src/io/alignments/alignment_handles.hpp"

namespace plait::alignments {
namespace {

/// Returns null unless the part copied so far has the whole header.
hts::SamHeader whole_header(const std::string& copy, const std::string& name) {
  const hts::Silence silence;
  const hts::File file(files::open_to_read(copy));
  const htsExactFormat format = file ? hts_get_format(file.get())->format : ::bam;
  if (format != ::bam && format != ::cram && format != sam)
    throw Error(Fault::kInput, name, "this is not a BAM or CRAM file",
                "Align the reads, and sort them with samtools sort");
  hts::SamHeader header(file ? sam_hdr_read(file.get()) : nullptr);
  const hts::SamRecord record(bam_init1());
  // Only the first record shows that a SAM header has ended.
  if (header && format == sam && (!record || sam_read1(file.get(), header.get(), record.get()) < 0)) header.reset();
  return header;
}

}  // namespace

std::string save_pipe(const std::string& path, files::ScratchFolder& scratch, const HeaderCheck& check) {
  const std::string copy = scratch.file("piped");
  spdlog::info("saving the reads from {} in {}, since they are read more than once", path, copy);
  constexpr const char* kRemedy = "Check the program that writes the reads";
  const hts::Stream pipe(hopen(path.c_str(), "r"));
  if (!pipe) hts::fail_to_read(path, kRemedy);
  std::ofstream out(copy, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 17);
  std::size_t next_trial = buffer.size();
  for (std::size_t size = 0;;) {
    const ssize_t count = hread(pipe.get(), buffer.data(), buffer.size());
    if (count == 0) return copy;
    if (count < 0) hts::fail_to_read(path, kRemedy);
    if (!out.write(buffer.data(), count).flush()) scratch.fail();
    size += count;
    if (!check || size < next_trial) continue;
    const hts::SamHeader header = whole_header(copy, path);
    if (header) check(path, contigs_of(header.get(), path));
    next_trial = header ? std::numeric_limits<std::size_t>::max() : 4 * size;
  }
}

std::string sam_to_bam(const std::string& path, const std::string& name, files::ScratchFolder& scratch) {
  const std::string copy = scratch.file("converted");
  spdlog::info("{} is SAM: making a temporary BAM of it", name);
  const hts::File in(files::open_to_read(path));
  const hts::SamHeader header(in ? sam_hdr_read(in.get()) : nullptr);
  const hts::SamRecord record(bam_init1());
  if (!header || !record) throw Error(Fault::kInput, name, "its header cannot be read", "Copy or write the file again");
  hts::File out(hts_open(copy.c_str(), "wb1"));
  if (!out || sam_hdr_write(out.get(), header.get()) != 0) scratch.fail();
  for (i64 count = 1;; ++count) {
    const int status = sam_read1(in.get(), header.get(), record.get());
    files::require_connection();
    if (status == -1) break;
    errno = 0;
    if (status >= 0 && sam_write1(out.get(), header.get(), record.get()) >= 0) continue;
    if (status >= 0 && out->fp.bgzf->errcode != 0) scratch.fail();
    throw Error(Fault::kInput, fmt::format("{}, record {}", name, count), "this is no record that BAM can hold",
                "Correct it, or write the file again");
  }
  if (hts_close(out.release()) != 0) scratch.fail();
  return copy;
}

}  // namespace plait::alignments
