// Every solver is one overload of
//   Report solve(const Settings&, Problem&, Parameters&, Monitor&)
#pragma once

#include <hyperplane/solvers/exact.hpp>
#include <hyperplane/solvers/gradient_descent.hpp>
#include <hyperplane/solvers/sgd.hpp>
