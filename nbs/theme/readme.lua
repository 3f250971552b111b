-- index.ipynb is both the front page and the README. The page shows live widgets, and the README a picture of the first.
local PICTURE = "theme/explorers.png"

local function from_the_top(path)
  return (path:match("^%a+:") or path:match("^#")) and path or "nbs/" .. path
end

local function picture_in(figure)
  local found
  figure:walk({ Image = function(image) found = image.src == PICTURE and image or found end })
  return found
end

if not quarto.doc.is_format("gfm") then
  return {{ Figure = function(figure) return picture_in(figure) and {} or nil end }}
end

return {
  {
    Div = function(div) return div.classes:includes("live") and {} or nil end,
    Figure = function(figure) return picture_in(figure) and pandoc.Para(picture_in(figure)) end,
  },
  {
    Image = function(image)
      image.src = from_the_top(image.src)
      return image
    end,
    Link = function(link)
      if link.classes:includes("api") then return link.content end
      link.target = from_the_top(link.target)
      return link
    end,
  },
}
