-- index.ipynb is both the front page and the README. The page shows live widgets, and the README a picture of them.
local PICTURE = "theme/explorers.png"

local function from_the_top(path)
  return (path:match("^%a+:") or path:match("^#")) and path or pandoc.path.normalize("nbs/" .. path)
end

if quarto.doc.is_format("gfm") then
  return {{
    Div = function(div) return div.classes:includes("live") and {} or nil end,
    Image = function(image) image.src = from_the_top(image.src); return image end,
    Link = function(link)
      if link.classes:includes("api") then return link.content end
      link.target = from_the_top(link.target)
      return link
    end,
  }}
end
return {{ Image = function(image) return image.src == PICTURE and {} or nil end }}
