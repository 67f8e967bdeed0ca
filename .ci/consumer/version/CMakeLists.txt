# Configures if the package meets a request for the version REQUEST.
cmake_minimum_required(VERSION 3.21...3.25)
project(version LANGUAGES CXX)
find_package(traintap ${REQUEST} REQUIRED)
