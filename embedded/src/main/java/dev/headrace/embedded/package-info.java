/**
 * Runs the real Headrace server inside a test's JVM. Start at {@link dev.headrace.embedded.EmbeddedHeadrace}, or with
 * JUnit at {@link dev.headrace.embedded.HeadraceExtension}.
 */
@NullMarked
package dev.headrace.embedded;

import org.jspecify.annotations.NullMarked;
