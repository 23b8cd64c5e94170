package dev.headrace.cli.remote;

import dev.headrace.cli.terminal.Failure;

/** The cluster wants TLS or a login, or has refused the one it got. Neither another node nor waiting would help. */
final class ShutOut extends Failure {
    ShutOut(String message) {
        super(EXIT_FAILED, message, null);
    }
}
