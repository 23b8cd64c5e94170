/** What the commands that talk to a running cluster share. They use Kafka's protocol and its stock clients. */
@NullMarked
package dev.headrace.cli.remote;

import org.jspecify.annotations.NullMarked;
