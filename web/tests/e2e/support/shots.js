// Pictures of a screen at both sizes and in both themes, for a person to look through.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DESKTOP, PHONE } from "./browser.js";

const TALLEST = 1800;

/** Each is as tall as its page, within reason. The page is left at the size and place that it had. */
export async function shoot(page, folder) {
  mkdirSync(folder, { recursive: true });
  const screen = (await page.title()).replace(/\W+/g, "-").slice(0, 40);
  const name = `${Date.now()}-${screen}`;
  const [size, place] = [page.viewportSize(), await page.evaluate(() => scrollY)];
  const resize = async (viewport) => {
    await page.setViewportSize(viewport);
    await page.evaluate(() => new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)));
    return page.evaluate(() => document.documentElement.scrollHeight);
  };
  for (const [device, { viewport }] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    const height = await resize(viewport);
    if (height > viewport.height) await resize({ ...viewport, height: Math.min(height, TALLEST) });
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${device}-${colorScheme}.png`) });
    }
  }
  await resize(size);
  await page.evaluate((place) => scrollTo(0, place), place);
}
