// Stands in for ssh and the node behind it: waits 50 ms, then says what is in the file that it is given.
// As a shell script it would use more processor time than daytwo does, and the benchmark would measure that.
#include <fcntl.h>
#include <unistd.h>

int main(int count, char **arguments) {
  static char answer[1 << 16];
  usleep(50 * 1000);
  ssize_t size = count > 1 ? read(open(arguments[1], O_RDONLY), answer, sizeof answer) : -1;
  return size < 0 || write(STDOUT_FILENO, answer, size) != size;
}
