/** Times each broker as tests use it: inside the JVM of its clients. */
@NullMarked
package dev.headrace.bench.embed;

import org.jspecify.annotations.NullMarked;
