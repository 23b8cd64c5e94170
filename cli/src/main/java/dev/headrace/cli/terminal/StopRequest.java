package dev.headrace.cli.terminal;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** The user's wish that a long-running command should finish. Any thread may use it. */
public final class StopRequest {
    private final CompletableFuture<Boolean> requested = new CompletableFuture<>();
    private final boolean fromSignals;
    private boolean listening;

    private StopRequest(boolean fromSignals) {
        this.fromSignals = fromSignals;
    }

    /** Made by SIGTERM, SIGINT or SIGHUP once a command listens. Until then they end the process as usual. */
    public static StopRequest fromSignals() {
        return new StopRequest(true);
    }

    /** Made only by {@link #request}. */
    public static StopRequest manual() {
        return new StopRequest(false);
    }

    public void request() {
        requested.complete(true);
    }

    /** Makes the caller responsible for ending the process. The future completes when it is asked to. */
    public synchronized CompletableFuture<?> listen() {
        if (fromSignals && !listening) {
            listening = true;
            catchSignals();
        }
        return requested.copy();
    }

    /** Ends the process, with the code that the supplier then gives, if it is still there this long after a signal. */
    public void enforce(Duration limit, IntSupplier exitCode) {
        if (fromSignals) {
            var unused = requested.thenRunAsync(
                    () -> Runtime.getRuntime().halt(exitCode.getAsInt()),
                    CompletableFuture.delayedExecutor(limit.toMillis(), TimeUnit.MILLISECONDS, Runnable::run));
        }
    }

    /**
     * A shutdown hook could choose the exit code only by halting, which would skip the other hooks. The signal API is
     * supported for this purpose (JEP 260), but naming it draws a compiler warning that cannot be suppressed.
     */
    private void catchSignals() {
        InvocationHandler onSignal = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
                return method.invoke(this, arguments);
            }
            request();
            return null;
        };
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler =
                    Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {handlerType}, onSignal);
            for (String name : List.of("TERM", "INT", "HUP")) {
                signal.getMethod("handle", signal, handlerType)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (InvocationTargetException e) {
            throw Failure.of(
                    "Cannot listen for signals, so a clean stop is impossible. Remove -Xrs from JAVA_OPTS.", e);
        } catch (ReflectiveOperationException e) {
            throw Failure.of("This Java lacks the module jdk.unsupported. Use a full JDK or JRE.", e);
        }
    }
}
