AC_INIT([relinfod], [0.2.0])
AC_CONFIG_SRCDIR([server/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax no-dist-gzip dist-xz -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([CORE], [libcjson libzstd liblzma >= 5.4 zlib libelf libdw libbpf
                           sqlite3 libarchive libxxhash libseccomp libcurl >= 7.87
                           nettle expat])
PKG_CHECK_MODULES([SERVER], [libmicrohttpd >= 0.9.74])
PKG_CHECK_MODULES([DUMP], [libkdumpfile >= 0.5.1 libaddrxlat])
AC_CHECK_LIB([bz2], [BZ2_bzDecompress], [], [AC_MSG_ERROR([libbz2 is required])])
AC_CHECK_LIB([iberty], [rust_demangle_callback], [], [AC_MSG_ERROR([libiberty is required])])
# It is loaded when needed, not linked.
AC_CHECK_HEADER([capstone/capstone.h], [], [AC_MSG_ERROR([Capstone 4 or 5 is required])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
                  [AC_MSG_WARN([without cmocka, make check will fail])])
# Distributions' Python packages are for their own interpreter, whichever comes first on PATH.
AC_ARG_VAR([PYTHON], [the Python that has pytest, for make check])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
# An update of a library may deprecate a function at any time, and must not stop ./run.
AS_IF([test "$enable_werror" = yes],
      [AC_SUBST([WERROR], ["-Werror -Wno-error=deprecated-declarations"])])

AC_ARG_WITH([sanitizer],
            [AS_HELP_STRING([--with-sanitizer=LIST], [such as address,undefined or thread])],
            [AC_SUBST([SANITIZER],
                      ["-fsanitize=$withval -fno-sanitize-recover=all -fno-omit-frame-pointer"])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
