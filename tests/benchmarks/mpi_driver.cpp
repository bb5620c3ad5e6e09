// Fits softmax to a dense data set, each rank to its share of the rows on one thread: mpi_driver FOLDER
// Prints the best time in seconds, the objective and the passes.
#include <hyperplane/distributed/mpi.hpp>

#include <cstdio>
#include <fstream>

namespace hp = hyperplane;

template <class T>
std::vector<T> read_part(const std::string& path, hp::Index first, hp::Index count) {
  std::vector<T> values(hp::detail::to_size(count));
  std::ifstream(path, std::ios::binary)
      .seekg(first * hp::Index{sizeof(T)})
      .read(reinterpret_cast<char*>(values.data()), count * hp::Index{sizeof(T)});
  return values;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const hp::detail::Lockstep ranks(MPI_COMM_WORLD);
  const std::string folder = argv[1];
  const auto shape = read_part<int>(folder + "/shape", 0, 2);
  const hp::detail::Range rows = hp::detail::part_of(shape[0], ranks.rank(), ranks.count());
  const auto values = read_part<double>(folder + "/values", rows.begin * shape[1], rows.size() * shape[1]);
  const auto y = read_part<int>(folder + "/labels", rows.begin, rows.size());
  const hp::SoftmaxRegression trainer({.threads = 1});
  const auto x = hp::rows(values, shape[1]);
  double best = 1e30;
  hp::Report report;
  for (int run = 0; run < 2; ++run) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    report = (ranks.count() == 1 ? trainer.fit(x, y) : hp::fit(MPI_COMM_WORLD, trainer, x, y)).report;
    best = std::min(best, MPI_Wtime() - start);
  }
  if (ranks.rank() == 0) std::printf("%g %.12g %td\n", best, report.objective, report.passes);
  MPI_Finalize();
}
