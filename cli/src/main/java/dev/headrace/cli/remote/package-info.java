/** What the commands that talk to a running cluster share. They use Kafka's stock clients, or HTTP. */
@NullMarked
package dev.headrace.cli.remote;

import org.jspecify.annotations.NullMarked;
