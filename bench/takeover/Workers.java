// SPDX-License-Identifier: GPL-2.0-only OR MIT
import java.util.concurrent.ArrayBlockingQueue;

/** Two threads pass numbers through a short queue. Takes how many. */
public class Workers {
	public static void main(String[] arguments) throws InterruptedException {
		final int count = Integer.parseInt(arguments[0]);
		final ArrayBlockingQueue<Integer> queue = new ArrayBlockingQueue<>(4);
		long total = 0;

		new Thread(() -> {
			try {
				for (int i = 0; i < count; i++)
					queue.put(i);
			} catch (InterruptedException exception) {
				throw new IllegalStateException(exception);
			}
		}).start();
		for (int i = 0; i < count; i++)
			total += queue.take();
		System.out.println(total);
	}
}
