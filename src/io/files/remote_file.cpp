#include "src/io/files/remote_file.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <fstream>
#include <future>
#include <optional>
#include <thread>

#include "src/io/files/path_checks.hpp"

// The interface that htslib exports for its plug-ins. It installs no header for it.
extern "C" {
struct hFILE_backend {  // NOLINT(readability-identifier-naming)
  ssize_t (*read)(hFILE*, void*, size_t);
  ssize_t (*write)(hFILE*, const void*, size_t);
  off_t (*seek)(hFILE*, off_t, int);
  int (*flush)(hFILE*);
  int (*close)(hFILE*);
};
hFILE* hfile_init(size_t struct_size, const char* mode, size_t capacity);
}

namespace plait::files {
namespace {

constexpr int kConnectionAttempts = 4;
constexpr std::chrono::milliseconds kFirstPause{500};
/// A request must deliver this many bytes within the time limit.
constexpr std::size_t kStepBytes = 1 << 16;

thread_local std::optional<Error> lost_connection;

std::chrono::seconds network_time_limit() {
  constexpr int kDefaultSeconds = 20;
  const char* chosen = secure_getenv("PLAIT_NETWORK_TIMEOUT");
  const std::string_view text = chosen == nullptr ? "" : chosen;
  int seconds = kDefaultSeconds;
  if (!text.empty() && (std::from_chars(text.begin(), text.end(), seconds).ptr != text.end() || seconds < 1)) {
    throw Error(Fault::kUsage, "PLAIT_NETWORK_TIMEOUT", "this is not a number of seconds",
                "Give a whole number from 1");
  }
  return std::chrono::seconds(seconds);
}

/// Whether the server answered with an error that a retry would only repeat.
bool is_permanent(int error) {
  return error == ENOENT || error == EACCES || error == EPERM || error == EINVAL || error == EPROTONOSUPPORT ||
         error == ENOSYS;
}

std::string network_cause(int error, std::chrono::seconds limit) {
  if (error == ETIMEDOUT) return fmt::format("the server did not answer for {} s", limit.count());
  if (error == EPIPE || error == ECONNRESET) return "the connection was dropped";
  if (error == ESPIPE) return "the server did not send a part of the file";
  if (error == EDESTADDRREQ) return "the server's name is not known";
  if (error == EBUSY || error == EIO) return "the server or the connection failed";
  return std::generic_category().message(error);
}

class RemoteFile {
 public:
  explicit RemoteFile(std::string url) : url_(std::move(url)) {}

  bool open() {
    return retry([](Connection& /*connection*/) { return 0; }) == 0;
  }

  ssize_t read(void* bytes, std::size_t wanted) {
    if (size_ >= 0 && offset_ >= size_) return 0;
    const off_t count = retry([offset = offset_, size = std::min(wanted, kStepBytes)](Connection& connection) -> off_t {
      if (htell(connection.stream.get()) != offset && hseek(connection.stream.get(), offset, SEEK_SET) < 0) return -1;
      connection.bytes.resize(size);
      return hread(connection.stream.get(), connection.bytes.data(), size);
    });
    if (count <= 0) return count;
    std::copy_n(connection_->bytes.data(), count, static_cast<char*>(bytes));
    offset_ += count;
    return count;
  }

  /// Only SEEK_END asks the server. If it does not support range requests, this fails with ESPIPE, as for a pipe.
  off_t seek(off_t offset, int whence) {
    if (whence != SEEK_END) return offset_ = offset;
    if (size_ < 0) {
      const off_t size = retry([](Connection& connection) -> off_t {
        const off_t last = hseek(connection.stream.get(), -1, SEEK_END);
        return last >= 0 || errno == ESPIPE || errno == EINVAL ? last + 1 : -1;
      });
      if (size == 0) connection_.reset();
      if (size == 0) errno = ESPIPE;
      if (size <= 0) return -1;
      size_ = size;
    }
    errno = EINVAL;
    return size_ + offset < 0 ? -1 : offset_ = size_ + offset;
  }

 private:
  /// Shared with the request's thread, which keeps it alive if the request times out and is abandoned.
  struct Connection {
    hts::Stream stream;
    std::vector<char> bytes;
  };

  /// Runs the step on a thread of its own, within the time limit. Returns its result and errno.
  template <class Step>
  std::pair<off_t, int> attempt(const Step& step) {
    if (!connection_) connection_ = std::make_shared<Connection>();
    std::packaged_task<std::pair<off_t, int>()> task([step, url = url_, connection = connection_] {
      errno = 0;
      if (!connection->stream) connection->stream.reset(hopen(url.c_str(), "r"));
      const off_t result = connection->stream ? step(*connection) : -1;
      return std::pair(result, errno);
    });
    std::future<std::pair<off_t, int>> answer = task.get_future();
    std::thread(std::move(task)).detach();
    return answer.wait_for(limit_) == std::future_status::ready ? answer.get() : std::pair<off_t, int>(-1, ETIMEDOUT);
  }

  /// Returns -1 and sets errno on giving up. `require_connection` reports that, except a permanent failure to open.
  template <class Step>
  off_t retry(const Step& step) {
    for (int attempts = 1; !lost_connection; ++attempts) {
      const auto [result, error] = attempt(step);
      was_open_ = was_open_ || result >= 0;
      if (result >= 0) return result;
      connection_.reset();
      errno = error;
      if (is_permanent(error) && !was_open_) return -1;
      const std::string cause = fmt::format("{}, at byte {}", network_cause(error, limit_), offset_);
      if (attempts == kConnectionAttempts) {
        lost_connection.emplace(Fault::kInput, url_,
                                fmt::format("it could not be read in {} tries: {}", attempts, cause),
                                "Try again later, or download the file and its index");
      } else {
        spdlog::warn("{}: {}; trying again", url_, cause);
        std::this_thread::sleep_for(kFirstPause * (1 << (attempts - 1)));
      }
    }
    errno = EIO;
    return -1;
  }

  std::string url_;
  std::chrono::seconds limit_ = network_time_limit();
  std::shared_ptr<Connection> connection_;
  bool was_open_ = false;
  off_t offset_ = 0;
  off_t size_ = -1;  ///< negative until it is known
};

struct RemoteStream {
  hFILE base;
  RemoteFile* file;
};

RemoteFile* remote_file_of(hFILE* stream) { return reinterpret_cast<RemoteStream*>(stream)->file; }

/// No exception may pass through htslib. The only possible ones are from a lack of memory or of threads.
template <class Body>
off_t without_throwing(Body body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    lost_connection.emplace(Fault::kResource, "a URL", error.what(), "Use fewer --threads, or raise the job's limits");
    errno = ENOMEM;
    return -1;
  }
}

constexpr hFILE_backend kRemoteBackend = {
    .read = [](hFILE* stream, void* bytes, size_t count) -> ssize_t {
      return without_throwing([&] { return remote_file_of(stream)->read(bytes, count); });
    },
    .write = nullptr,
    .seek = [](hFILE* stream, off_t offset,
               int whence) { return without_throwing([&] { return remote_file_of(stream)->seek(offset, whence); }); },
    .flush = nullptr,
    .close =
        [](hFILE* stream) {
          delete remote_file_of(stream);
          return 0;
        }};

std::string save_stream(hFILE* stream, ScratchFolder& scratch) {
  const std::string copy = scratch.file("downloaded");
  std::ofstream out(copy, std::ios::binary);
  std::vector<char> bytes(kStepBytes);
  for (ssize_t count = 0; (count = hread(stream, bytes.data(), bytes.size())) > 0;) out.write(bytes.data(), count);
  require_connection();
  if (!out.flush()) scratch.fail();
  return copy;
}

}  // namespace

hFILE* open_input(const std::string& path) {
  if (!is_url(path)) return hopen(path.c_str(), "r");
  auto file = std::make_unique<RemoteFile>(path);
  if (!file->open()) {
    require_connection();
    return nullptr;
  }
  hFILE* stream = hfile_init(sizeof(RemoteStream), "r", kStepBytes);
  if (stream == nullptr) throw std::bad_alloc();
  stream->backend = &kRemoteBackend;
  reinterpret_cast<RemoteStream*>(stream)->file = file.release();
  return stream;
}

hts::File open_to_read(const std::string& path) {
  hts::Stream stream(open_input(path));
  htsFormat format{};
  if (!stream || hts_detect_format(stream.get(), &format) < 0) return nullptr;
  const bool is_ticket = format.format == htsget && hisremote(path.c_str()) == 0;
  hts::File file(is_ticket ? nullptr : hts_hopen(stream.get(), path.c_str(), "r"));
  if (file) std::ignore = stream.release();
  if (is_ticket) errno = ENOEXEC;
  return file;
}

void require_connection() {
  if (const std::optional<Error> lost = std::exchange(lost_connection, std::nullopt)) throw ConnectionLost(*lost);
}

std::string download(const std::string& url, ScratchFolder& scratch) {
  const hts::Stream stream(open_input(url));
  if (!stream) hts::fail_to_read(url, "Check the address and the right to read it");
  return save_stream(stream.get(), scratch);
}

std::string download_index(const std::string& url, const std::vector<const char*>& endings, ScratchFolder& scratch) {
  const std::string file = url.substr(0, url.find('?'));
  const std::string query = url.substr(file.size());
  for (const std::string& index : index_names(file, endings)) {
    if (const hts::Stream stream(open_input(index + query)); stream) return save_stream(stream.get(), scratch);
  }
  return "";
}

}  // namespace plait::files
