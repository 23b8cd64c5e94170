package dev.headrace.server.report;

import io.netty.handler.codec.http.HttpResponseStatus;

/** Why a question has no answer. It is no bug, so it has no stack trace. The message names the cause and the remedy. */
final class Unanswered extends RuntimeException {
    private final int status;

    Unanswered(HttpResponseStatus status, String message) {
        super(message, null, false, false);
        this.status = status.code();
    }

    HttpResponseStatus status() {
        return HttpResponseStatus.valueOf(status);
    }
}
