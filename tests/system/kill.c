// Ends a process with the status 1, as Windows's taskkill does. Wine's gives 0, which is a clean stop.
#include <stdlib.h>
#include <windows.h>

int main(int count, char **words) {
    return count != 2 || !TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, atoi(words[1])), 1);
}
