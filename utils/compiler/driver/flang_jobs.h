// The commands that flang's driver would run, as values that can be changed and then run.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace ferry::wrapper {

/// A program and its arguments.
using Job = std::vector<std::string>;

/// Owns the folder of the jobs' temporary files. One may exist at a time: it sets TMPDIR.
class JobRunner {
public:
  /// Throws UsageError.
  JobRunner();
  JobRunner(const JobRunner &) = delete;
  JobRunner &operator=(const JobRunner &) = delete;
  ~JobRunner();

  /// Asks \p Driver for its jobs, and passes its messages on; its banner only if \p Verbose.
  /// Throws JobFailed.
  std::vector<Job> jobsOf(Job Driver, bool Verbose) const;

  /// As runJob. The host's and the devices' compilations often say the same, which is shown once.
  void run(const Job &Command);

private:
  std::filesystem::path Folder;
  std::set<std::string> Said;
};

/// The job has said why.
struct JobFailed {
  int Status;
};

/// Throws JobFailed, or UsageError if the job cannot say why it failed.
void runJob(const Job &Command, const std::filesystem::path &ErrorFile = {});

/// As the driver's -### does.
void printJob(const Job &Command);

} // namespace ferry::wrapper
