/** The data directory that each release has left, and the tests that today's code opens it. See docs/storage.md. */
@NullMarked
package dev.headrace.systemtests.releases;

import org.jspecify.annotations.NullMarked;
