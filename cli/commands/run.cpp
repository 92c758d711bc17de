#include "commands/run.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <rowcol/detail/preload.hpp>
#include <system_error>

#include "messages.hpp"

namespace rowcol::cli {
namespace {

constexpr const char* preloaded_name = "librowcol_preload.so";

void prepend_to(const char* variable, const std::string& entry) {
  const char* old = std::getenv(variable);
  setenv(variable, (old == nullptr || *old == 0 ? entry : entry + ":" + old).c_str(), 1);
}

void set_up_preloading() {
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "rowcol_version"), &library);
  const auto folder = std::filesystem::canonical(library.dli_fname).parent_path() / "rowcol-run";
  if (!std::filesystem::exists(folder / preloaded_name))
    return print_message("rowcol run: this rowcol was built without CUDA, so the program runs as it is\n");
  if (folder.string().find(':') != std::string::npos)
    throw Error(ErrorKind::value, "run: the loader cannot use a path with a colon: " + folder.string());
  // The loader cuts LD_PRELOAD at spaces too.
  const bool has_space = folder.string().find(' ') != std::string::npos;
  if (has_space) prepend_to("LD_LIBRARY_PATH", folder);
  prepend_to("LD_PRELOAD", has_space ? preloaded_name : (folder / preloaded_name).string());
  prepend_to("PYTHONPATH", folder);
}

/// Returns only if the program did not start, with a shell's status for that.
int become(char* const* program) {
  execvp(program[0], program);
  const int cause = errno;
  print_message(fmt::format("rowcol run: {}: {}\n", program[0], std::strerror(cause)));
  return cause == ENOENT ? 127 : 126;
}

/// In memory that the program's processes open through this one's descriptor, so that no file is left behind.
const detail::RunCounts& share_counts() {
  const int file = memfd_create("rowcol-run", MFD_CLOEXEC);
  void* counts = file < 0 || ftruncate(file, sizeof(detail::RunCounts)) != 0
                     ? MAP_FAILED
                     : mmap(nullptr, sizeof(detail::RunCounts), PROT_READ, MAP_SHARED, file, 0);
  if (counts == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "run: no memory for the report");
  setenv(detail::counts_variable, fmt::format("/proc/{}/fd/{}", getpid(), file).c_str(), 1);
  return *static_cast<const detail::RunCounts*>(counts);
}

std::string report_on(const detail::RunCounts& counts) {
  std::vector<const detail::RunCount*> rows;
  for (const detail::RunCount& count : counts) {
    if (count.calls > 0) rows.push_back(&count);
  }
  if (rows.empty()) {
    return "rowcol run: the program made no call that rowcol can take. It takes the gemm calls of a shared "
           "cuBLAS 12 or 13, and PyTorch's products and linear algebra on a GPU. JAX, cuBLASLt and a "
           "statically linked cuBLAS are out of its reach, and so is a program whose LD_PRELOAD and "
           "PYTHONPATH a script has replaced.\n";
  }
  const auto order = [](const detail::RunCount* row) {
    return std::tuple(!std::string_view(row->operation.data()).starts_with("torch."), -row->flops,
                      std::string_view(row->operation.data()), std::string_view(row->outcome.data()));
  };
  std::ranges::sort(rows, {}, order);
  constexpr const char* line = "{:<30} {:>10} {:>12}  {}\n";
  std::string text = fmt::format(line, "rowcol run", "Calls", "GFLOP", "Outcome");
  for (const detail::RunCount* row : rows) {
    text += fmt::format(line, row->operation.data(), row->calls.load(),
                        row->flops > 0 ? fmt::format("{:.1f}", row->flops / 1e9) : "", row->outcome.data());
  }
  return text;
}

/// A further member of the process group, with the signals blocked. It tells whether one was sent to the
/// whole group, so that the program has it already.
class SignalWitness {
 public:
  SignalWitness() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0 || (process_ = fork()) < 0)
      throw std::system_error(errno, std::generic_category(), "run");
    socket_ = ends[process_ == 0 ? 1 : 0];
    close(ends[process_ == 0 ? 0 : 1]);
    if (process_ == 0) answer();
  }
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
    close(socket_);
  }

  bool has_received(int signal) const {
    int received = 0;
    return send(socket_, &signal, sizeof(signal), MSG_NOSIGNAL) > 0 &&
           recv(socket_, &received, sizeof(received), 0) > 0 && received == signal;
  }

 private:
  [[noreturn]] void answer() const {
    prctl(PR_SET_NAME, "signal-witness");  // `pkill rowcol` must not look like a signal to the group.
    const timespec patience{0, 10'000'000};
    for (int signal = 0; recv(socket_, &signal, sizeof(signal), 0) > 0;) {
      sigset_t wanted;
      sigemptyset(&wanted);
      sigaddset(&wanted, signal);
      const int received = sigtimedwait(&wanted, nullptr, &patience);
      send(socket_, &received, sizeof(received), MSG_NOSIGNAL);
    }
    _exit(0);
  }

  pid_t process_ = 0;
  int socket_ = -1;
};

/// Returns the status from `waitpid`. The signals that are sent to this process alone go on to the program.
int await_program(char* const* program) {
  sigset_t signals;
  sigset_t original;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, &original);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);
  const SignalWitness witness;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "run");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // That signal cannot be passed on.
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    _exit(become(program));
  }
  for (int status = 0;;) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal == SIGCHLD && waitpid(child, &status, WNOHANG) == child) return status;
    if (signal > 0 && signal != SIGCHLD && (!witness.has_received(signal) || getpgid(child) != getpgrp()))
      kill(child, signal);
  }
}

int run_with_report(char* const* program) {
  const detail::RunCounts& counts = share_counts();
  const int status = await_program(program);
  print_message(report_on(counts));
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  sigset_t none;
  sigemptyset(&none);
  std::signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace

Command run_command() {
  return {"run",
          "Runs a program with its cuBLAS products on rowcol, and PyTorch under rowcol.accelerate()",
          "--report -- python train.py",
          {},
          {{"--report", "", "At the end, print which calls were taken, and why the others were not"}},
          [](const Arguments&) {
            throw UsageError("run: name a program, as in \"rowcol run -- python train.py\"");
          }};
}

std::optional<int> run_program(std::span<char* const> words) {
  std::size_t next = 0;
  const auto skips = [&](std::string_view word) {
    const bool is_there = next < words.size() && words[next] == word;
    next += is_there ? 1 : 0;
    return is_there;
  };
  if (!skips("run")) return std::nullopt;
  const bool reports = skips("--report");
  const bool is_marked = skips("--");
  if (next == words.size() || (!is_marked && (skips("--help") || skips("-h")))) return std::nullopt;
  if (!is_marked && words[next][0] == '-')
    throw UsageError(
        fmt::format("run: there is no option {}; the program's own follow its name", words[next]));
  set_up_preloading();
  return reports ? run_with_report(&words[next]) : become(&words[next]);
}

}  // namespace rowcol::cli
