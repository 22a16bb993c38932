// Searches on a real Slurm of three nodes, which the script `cluster` starts for each test.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Cluster : public Commands {
protected:
  const Scratch state;

  void SetUp() override {
    const Captured attempt = script("unshare --net --pid --fork --mount-proc ip link set lo up");
    if (!attempt.exit.succeeded())
      GTEST_SKIP() << "a test cluster needs root, to make its namespaces: " << attempt.output;
  }

  /// What the script prints. In it, `await CONDITION...` waits, and $STATE is the cluster's folder.
  std::string on_cluster(const std::string &text, const std::string &settings = "") {
    write_file(state.path() / "more.conf", settings + "\n");
    const Captured run =
        script(R"(set -e; PATH=$MARKS/wrappers:$PATH; await() { until "$@"; do sleep 0.1; done; })" + ("\n" + text),
               {"env", "STATE=" + state.path().string(), MIXTUNE_SOURCE_DIR "/tests/tool/slurm/cluster", state.path()});
    EXPECT_TRUE(run.exit.succeeded()) << run.output;
    return run.output;
  }

  /// The first candidate to run under Slurm writes where it is to $MARKS/held, and stops there with its task.
  void configure_hold(const std::string &more = "") {
    configure_launcher(R"(if [ -n "$SLURM_JOB_ID" ] && )" + is_candidate + R"( && mkdir "$MARKS/once" 2> /dev/null; then
        exec > "$MARKS/held"; kill -STOP $PPID
        echo "job=$SLURM_JOB_ID task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID node=$SLURMD_NODENAME"; sleep 600
      fi)",
                       more);
  }

  /// Puts a script in front of one of Slurm's commands, which it has as $real.
  void wrap(const std::string &command, const std::string &text) {
    shell("mkdir -p ../wrappers");
    write_file(scratch.path() / "wrappers" / command,
               "#!/bin/sh\nreal=$(PATH=${PATH#*wrappers:} command -v " + command + ")\n" + text + "\n");
    shell("chmod +x ../wrappers/*");
  }

  void expect_the_best_patch() {
    EXPECT_DOUBLE_EQ(read_results()["speedup"]["median"], 2);
    EXPECT_THAT(patch, AllOf(narrows_wave, narrows_level));
    EXPECT_THAT(read_file(top / "mixtune-out/trials.csv"), AllOf(Not(HasSubstr("crashed")), Not(HasSubstr("stopped"))));
  }
};

const std::string two_units = "[search]\nonly = ['*::wave', '*::level']\nstrategy = 'exhaustive'\n";

TEST_F(Cluster, ArraysKeepToTheSizeLimitAndEachJobRunsTheOriginalToo) {
  configure_launcher(
      R"sh([ -z "$SLURM_JOB_ID" ] || echo $SLURM_JOB_ID $SLURM_JOB_PARTITION $("$1" 0 | tail -n 1) >> "$MARKS/runs")sh",
      two_units + "[slurm]\npartition = 'other'\ntime = 10");
  const std::string before = snapshot();
  const std::string said = on_cluster("mixtune tune --executor slurm; echo \"left: $(squeue -h -t pending)\"",
                                      "MaxArraySize=2\nPartitionName=other Nodes=ALL");
  EXPECT_THAT(said, AllOf(HasSubstr("with 2 tasks"), Not(HasSubstr("with 3 tasks")),
                          HasSubstr("the finalist ran on node"), HasSubstr("left: \n")));
  expect_the_best_patch();
  // Three trials and the confirmation, each with the original, its copy with falsified sizes, and the candidate.
  EXPECT_EQ(shell("sort -u ../runs | grep -c 'other time 0.000016'; sort -u ../runs | wc -l"), "4\n12\n");
  EXPECT_EQ(snapshot(), before);
  EXPECT_FALSE(exists(top / "mixtune-out/slurm-tasks"));
}

TEST_F(Cluster, InsideAnAllocationTasksAreStepsAndJoinedInputsReachThem) {
  configure_hold("[confidence]\nsamples = 2\nargs = [[900000, 1000000]]");
  const std::string said = on_cluster(R"(
      salloc --nodes=2 --exclusive mixtune tune --executor slurm &
      await test -s "$MARKS/held"; . "$MARKS/held"
      scancel "$job.0"
      wait $!)");
  EXPECT_THAT(said, AllOf(HasSubstr("as steps of job"), HasSubstr("is tried again"), HasSubstr("join the search"),
                          Not(HasSubstr("submitted")), Not(HasSubstr("crashed"))));
  EXPECT_EQ(read_results()["neighbours"]["passed"], 2);
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
}

TEST_F(Cluster, TasksJudgeAgainstTheProgramBeforeAMergedPatch) {
  configure_waves("[search]\nonly = ['*::level']\nstrategy = 'exhaustive'\n");
  shell("sed -i 's/double wave/float wave/; /printf(.level/d' waves.c");
  write("precision.toml", "format = 1\n[variables]\n'waves.c::wave' = { original = 'fp64', format = 'fp32' }\n");
  on_cluster("mixtune tune --executor slurm");
  const nlohmann::json report = read_results();
  EXPECT_THAT(patch, narrows_level);
  // Only the merged patch can change what is still printed.
  EXPECT_GT(report["checks"][0]["error"], 0);
  EXPECT_NEAR(report["speedup"]["median"], 12.0 / 8, 1e-3);
}

TEST_F(Cluster, ATaskOnANodeThatDiesIsTriedAgain) {
  configure_hold(two_units);
  const std::string said = on_cluster(R"sh(
      mixtune tune --executor slurm &
      await test -s "$MARKS/held"; . "$MARKS/held"
      kill -KILL "$(cat "$STATE/$node.power")"
      scontrol update nodename="$node" state=down reason=dead
      wait $!)sh");
  EXPECT_THAT(said, HasSubstr("is tried again"));
  expect_the_best_patch();
}

TEST_F(Cluster, ATaskThatIsPreemptedIsTriedAgain) {
  configure_hold("[search]\nmax_candidates = 1");
  const std::string said = on_cluster(R"(
      mixtune tune --executor slurm &
      await test -s "$MARKS/held"; . "$MARKS/held"
      srun --partition=urgent --nodelist="$node" --exclusive true
      wait $!
      grep -i preempt "$STATE/controller.log")",
                                      "PreemptType=preempt/partition_prio\nPreemptMode=cancel\nKillWait=1\n"
                                      "PartitionName=urgent Nodes=ALL PriorityTier=9");
  EXPECT_THAT(said, AllOf(HasSubstr("is tried again"), HasSubstr("preempted")));
  expect_the_best_patch();
}

TEST_F(Cluster, ATaskThatIsSuspendedIsTriedAgain) {
  configure_hold("[search]\nmax_candidates = 1");
  const std::string said = on_cluster(R"(
      mixtune tune --executor slurm &
      await test -s "$MARKS/held"; . "$MARKS/held"
      scontrol suspend "$task"; sleep 3; scontrol resume "$task"
      wait $!)");
  EXPECT_THAT(said, HasSubstr("is tried again"));
  expect_the_best_patch();
}

TEST_F(Cluster, ARestartPicksUpItsJobsAndACancelledTaskIsNoBadCandidate) {
  configure_hold(two_units);
  const std::string said = on_cluster(R"sh(
      finished() { [ "$(ls mixtune-out/slurm-tasks | grep -c 'result$')" = 2 ]; }
      mixtune tune --executor slurm 2> /dev/null &
      await test -s "$MARKS/held"; . "$MARKS/held"
      await finished
      kill -KILL $!; wait $! || true
      mixtune tune --executor slurm 2> "$MARKS/log" &
      await grep -qs searching "$MARKS/log"
      scancel "$task"
      wait $!
      cat "$MARKS/log"
      echo "jobs: $(grep -c submitted "$MARKS/log")")sh");
  // One job for the cancelled task, and one for the confirmation.
  EXPECT_THAT(said, AllOf(HasSubstr("picking up"), HasSubstr("jobs: 2\n"), Not(HasSubstr("with 2 tasks")),
                          Not(HasSubstr("with 3 tasks"))));
  expect_the_best_patch();
}

TEST_F(Cluster, AnInterruptCancelsTheJobsAndTheSteps) {
  configure_hold(two_units);
  const std::string said = on_cluster(R"sh(
      none() { [ -z "$(squeue -h "$@")" ]; }
      interrupt() {
        "$@" mixtune tune --executor slurm &
        await test -s "$MARKS/held"
        kill -INT $!; wait $! || echo "status $?"
        rm -r "$MARKS/held" "$MARKS/once" mixtune-out
      }
      interrupt env
      await none
      salloc --no-shell
      interrupt env SLURM_JOB_ID="$(squeue -h -o %i)"
      await none --steps)sh");
  EXPECT_THAT(said, testing::ContainsRegex("submitted.*status 130.*as steps.*status 130"));
}

TEST_F(Cluster, ARefusalAndATaskThatKeepsFailingArePassedOnWithTheirCause) {
  configure_waves("[slurm]\npartition = 'nowhere'");
  shell("cp mixtune.toml refused.toml");
  configure_launcher(R"([ -z "$SLURM_JOB_ID" ] || { echo "no licence on this node" >&2; exit 1; })",
                     "[slurm]\nretries = 1");
  const std::string said = on_cluster(R"(
      mixtune tune --executor slurm --config refused.toml || echo "refused: status $?"
      mixtune tune --executor slurm || echo "lost: status $?")",
                                      "MaxArraySize=0");
  EXPECT_THAT(said, testing::ContainsRegex("^refused.toml:[0-9]+: error: Slurm refuses.*invalid partition.*status 2"));
  EXPECT_THAT(said, testing::ContainsRegex("without a result 2 times.*no licence on this node.*lost: status 2"));
}

TEST_F(Cluster, AnMpiProgramIsTriedOnTwoRanksHereInAJobAndInAStep) {
  shell("cp '" MIXTUNE_SOURCE_DIR "'/examples/slab/* .");
  // No gain is confirmed, so each search ends with its one trial.
  shell(R"(sed -i 's/"600", "2000"/"40", "20"/; s/"840", "300"/"20", "2"/; s/^rel.*/rel = 1e-3/
                   $a [search]\nmin_gain = 1000\nmax_candidates = 1' mixtune.toml)");
  const std::string said = on_cluster(R"(
      export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
      mixtune tune --out emulated --rel 1e-13
      mixtune tune --out here
      mixtune tune --out job --executor slurm
      salloc --ntasks=2 --nodes=1 mixtune tune --out step --executor slurm)");
  EXPECT_THAT(said, testing::ContainsRegex("0 passes.*submitted.*0 passes.*as steps.*0 passes"));
  EXPECT_THAT(said, Not(HasSubstr("in place of a profile")));
  EXPECT_THAT(said, HasSubstr("check 0, if narrowed"));
}

/// No gain is confirmed, so a search ends with its trials.
const std::string trials_only = two_units + "min_gain = 1000\n";
const std::string count_passes = "cut -d, -f5 mixtune-out/trials.csv | grep -c true";

/// A stand-in for MPICH's mpirun, which starts a step if it sees either list of nodes. This one does not wait for ever.
const std::string like_mpich = R"(if [ -n "$SLURM_NODELIST$SLURM_JOB_NODELIST" ] && [ -n "$SLURM_STEP_ID" ]; then
      srun --immediate=1 --nodes=1 --ntasks=1 --nodelist="$SLURMD_NODENAME" true || exit
    fi
)";

/// Notes the processors of each task's step, and whether another task is on its node.
const std::string note_steps = R"sh(if [ "$SLURM_STEP_ID" != "$SHELL_STEP" ]; then
      echo "cpus $SLURM_CPUS_ON_NODE" >> "$MARKS/steps"
      mkdir "$MARKS/$SLURMD_NODENAME" || echo shared >> "$MARKS/steps"
      sleep 0.05; rmdir "$MARKS/$SLURMD_NODENAME"
    fi)sh";

TEST_F(Cluster, FromTheShellOfSrunEachTaskGetsANodeAndALostOneIsTriedAgain) {
  configure_launcher(like_mpich + R"([ "$SLURM_STEP_ID" != 1 ] || exit 1
                     )" + note_steps,
                     trials_only);
  const std::string said = on_cluster(R"(
      SHELL_STEP=0 script -qec 'srun --nodes=2 --exclusive --pty sh -c "
        [ \$SLURM_PROCID != 0 ] || mixtune tune --executor slurm > ../log 2>&1"' /dev/null
      cat ../log)");
  EXPECT_THAT(said, AllOf(HasSubstr("one at a time on each of 2 nodes"), HasSubstr("is tried again")));
  EXPECT_EQ(shell("sort -u ../steps"), "cpus 2\n");
  EXPECT_EQ(shell(count_passes), "3\n");
}

TEST_F(Cluster, AnExclusiveStepHasItsWholeNodeAndMpichStartsNoStepInIt) {
  configure_launcher(like_mpich + note_steps, trials_only);
  const std::string said = on_cluster(R"(
      salloc --no-shell --nodes=2 --exclusive
      export SLURM_JOB_ID=$(squeue -h -o %i) SLURM_JOB_NODELIST=$(squeue -h -o %N)
      srun --nodes=1 --ntasks=1 sh -c 'touch ../busy; sleep 600' 2> /dev/null &
      await test -e ../busy
      SRUN_CPUS_PER_TASK=1 SLURM_OVERLAP=1 mixtune tune --executor slurm)");
  EXPECT_THAT(said, AllOf(HasSubstr(".0 is running already"), Not(HasSubstr("is tried again"))));
  EXPECT_EQ(shell("sort -u ../steps"), "cpus 2\n");
  EXPECT_EQ(shell(count_passes), "3\n");
}

TEST_F(Cluster, FiltersInTheEnvironmentHideNoJobFromSqueueOrScancel) {
  configure_hold("[search]\nmax_candidates = 1");
  wrap("squeue", R"("$real" "$@"; [ ! -e "$MARKS/held" ] || echo >> "$MARKS/looks")");
  const std::string said = on_cluster(R"sh(
      looked_twice() { [ "$(cat ../looks 2> /dev/null | wc -l)" -ge 2 ]; }
      SQUEUE_PARTITION=other SQUEUE_STATES=failed SCANCEL_PARTITION=other mixtune tune --executor slurm &
      await looked_twice
      kill -INT $!; wait $! || echo "status $?"
      echo "left: $(squeue -h -t pending,running)")sh",
                                      "PartitionName=other Nodes=ALL");
  EXPECT_THAT(said, AllOf(HasSubstr("status 130"), HasSubstr("left: \n"), Not(HasSubstr("is tried again"))));
}

TEST_F(Cluster, AnSbatchThatTimesOutIsNoLossWhetherOrNotItsJobArrived) {
  configure_waves(trials_only + "[slurm]\nretries = 0");
  // The first submission finds no controller. The second finds one that is stopped, and reads the request later.
  wrap("sbatch", R"sh(case "$*" in *--test-only*) exec "$real" "$@";; esac
      (cat "$SLURM_CONF"; echo MessageTimeout=1) > "$MARKS/hasty.conf"
      if mkdir "$MARKS/first" 2> /dev/null; then
        echo SlurmctldPort=17000 >> "$MARKS/hasty.conf"
      elif mkdir "$MARKS/second" 2> /dev/null; then
        kill -STOP "$(cat "$STATE/controller.pid")"
      else
        exec "$real" "$@"
      fi
      SLURM_CONF=$MARKS/hasty.conf "$real" "$@"; status=$?
      kill -CONT "$(cat "$STATE/controller.pid")"; exit $status)sh");
  const std::string said = on_cluster("mixtune tune --executor slurm");
  EXPECT_THAT(said,
              testing::ContainsRegex("waiting for Slurm.*Unable to contact.*waiting for Slurm.*Socket timed out"));
  EXPECT_EQ(shell(count_passes), "3\n");
}

// Limits and --clusters need Slurm's accounting database, so in the next two tests a wrapper plays that part.
TEST_F(Cluster, TasksKeepToALimitOnQueuedJobs) {
  configure_waves(trials_only + "[slurm]\nretries = 0");
  wrap("sbatch", R"sh(last=$(echo "$*" | sed -n 's/.*--array=0-//p')
      [ $(($(squeue -h --array | wc -l) + ${last:-0})) -ge "$LIMIT" ] || exec "$real" "$@"
      echo "sbatch: error: AssocMaxSubmitJobLimit
sbatch: error: Batch job submission failed: Job violates accounting/QOS policy" >&2; exit 1)sh");
  const std::string said = on_cluster(R"(
      LIMIT=0 mixtune tune --executor slurm || echo "status $?"
      LIMIT=2 mixtune tune --executor slurm)");
  EXPECT_THAT(said,
              testing::ContainsRegex("other jobs fill your limit.*status 2.*AssocMaxSubmitJobLimit.*'in_flight'"));
  EXPECT_EQ(shell(count_passes), "3\n");
}

TEST_F(Cluster, EveryCommandGoesToTheChosenCluster) {
  configure_hold("[search]\nmax_candidates = 1\n[slurm]\noptions = ['-Mfar']");
  for (const char *command : {"sbatch", "squeue", "scancel", "scontrol"})
    wrap(command, R"sh(cluster=local
        for word; do
          shift
          case $word in --clusters=far | -Mfar) cluster=far;; *) set -- "$@" "$word";; esac
        done
        echo "${0##*/} $cluster" >> "$MARKS/asked"
        [ "${0##*/}" != squeue ] || echo "CLUSTER: $cluster"
        exec "$real" "$@")sh");
  on_cluster(R"(
      SLURM_CLUSTERS=overruled mixtune tune --executor slurm &
      await test -s "$MARKS/held"
      kill -INT $!; wait $! || true)");
  EXPECT_EQ(shell("sort -u ../asked"), "sbatch far\nscancel far\nscontrol far\nsqueue far\n");
}

TEST_F(Commands, WithoutLocksTheStoreStillAdmitsOneSearchAndSurvivesAKill) {
  write("../no_locks.c", read_file(MIXTUNE_SOURCE_DIR "/tests/tool/programs/no_locks.c"));
  configure_launcher(R"([ -z "$HOLD" ] || { echo > "$MARKS/held"; sleep 600; })", trials_only);
  const Captured run = script(R"(
      cc -shared -fPIC -DFAILURE=ENOLCK -o ../nfs.so ../no_locks.c -ldl
      cc -shared -fPIC -DFAILURE=ENOSYS -o ../lustre.so ../no_locks.c -ldl
      HOLD=1 LD_PRELOAD=$MARKS/nfs.so mixtune tune &
      until [ -e ../held ]; do kill -0 $! || exit; sleep 0.1; done
      LD_PRELOAD=$MARKS/nfs.so mixtune tune; echo "second: $?"
      mixtune tune; echo "with locks: $?"
      kill -KILL $!; wait $!
      touch mixtune-out/in-use-by-$!-1-elsewhere
      LD_PRELOAD=$MARKS/lustre.so mixtune tune; echo "other host: $?"
      rm mixtune-out/*elsewhere
      LD_PRELOAD=$MARKS/lustre.so mixtune tune; echo "resumed: $?")");
  EXPECT_THAT(run.output, testing::ContainsRegex("has claimed.*second: 2.*has claimed.*with locks: 2.*"
                                                 "on elsewhere.*delete it.*other host: 2.*resumed: 0"));
  EXPECT_EQ(shell(count_passes), "3\n");
  EXPECT_THAT(shell("ls -A mixtune-out"), AllOf(Not(HasSubstr("in-use")), Not(HasSubstr("attempt"))));
}

TEST_F(Commands, WithoutSlurmItsExecutorSaysSo) {
  configure_waves();
  const Captured run = script("PATH='" MIXTUNE_BIN_DIR "' mixtune tune --executor slurm");
  EXPECT_EQ(run.exit.code, 2);
  EXPECT_THAT(run.output, HasSubstr("needs Slurm's commands in PATH"));
}

} // namespace
} // namespace mixtune
