/* Messages, unbuffered so that none is lost when a kernel crashes. */
#include <stdarg.h>

#include "harness.h"

static void say_text(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    platform_write(text, length);
}

static void say_digits(unsigned number) {
    if (number >= 10)
        say_digits(number / 10);
    platform_write(&"0123456789"[number % 10], 1);
}

static void say_number(int number) {
    if (number < 0)
        say_text("-");
    say_digits(number < 0 ? 0 - (unsigned)number : (unsigned)number);
}

void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    for (; *format; format++) {
        if (*format != '%')
            platform_write(format, 1);
        else if (*++format == 's')
            say_text(va_arg(values, const char *));
        else
            say_number(va_arg(values, int));
    }
    va_end(values);
}
