/* Runs the Linux program that this file is named after, since Wine's pipes do not reach one.
 * The streams go through files, and host-program.sh does the rest. */
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

typedef LONG(WINAPI *Spawn)(char *const arguments[], int waits);

static char *utf8(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

static void copy(FILE *from, FILE *to) {
    _setmode(_fileno(from), _O_BINARY);
    _setmode(_fileno(to), _O_BINARY);
    for (int byte; (byte = getc(from)) != EOF;) putc(byte, to);
    fclose(from);
    fclose(to);
}

int wmain(int count, wchar_t **given, wchar_t **variables) {
    wchar_t streams[3][MAX_PATH], program[MAX_PATH];
    int variable_count = 0, next = 0;
    while (variables[variable_count]) variable_count++;
    char **arguments = calloc(count + variable_count + 8, sizeof *arguments);

    arguments[next++] = SCRIPT;
    for (int stream = 0; stream < 3; stream++) {
        GetTempFileNameW(L"Z:\\tmp", L"io", 0, streams[stream]);
        arguments[next++] = utf8(streams[stream]);
    }
    GetModuleFileNameW(NULL, program, MAX_PATH);
    arguments[next++] = utf8(program);
    arguments[next++] = utf8(_wgetcwd(NULL, 0));
    for (int at = 0; at < variable_count; at++) arguments[next++] = utf8(variables[at]);
    arguments[next++] = "--";
    for (int at = 1; at < count; at++) arguments[next++] = utf8(given[at]);

    copy(stdin, _wfopen(streams[0], L"w"));
    Spawn spawn = (Spawn)GetProcAddress(GetModuleHandleW(L"ntdll"), "__wine_unix_spawnvp");
    int status = spawn(arguments, TRUE);
    copy(_wfopen(streams[1], L"r"), stdout);
    copy(_wfopen(streams[2], L"r"), stderr);
    for (int stream = 0; stream < 3; stream++) DeleteFileW(streams[stream]);
    return status;
}
